package readers

import (
	"context"
	"fmt"

	"tsthin/internal/fault"
	"tsthin/readers/internal/source"
)

// openAll sets d.inputs to the given inputs, without the empty ones. It opens each that is not yet open, pruned or spared.
// Regular files are identified in parallel, but the result and the error are the same as if they were opened one by one.
func (d *Dataset) openAll(ctx context.Context, inputs []input) error {
	d.inputs = make([]input, 0, len(inputs))
	// Each source is noted as soon as it is made, since it has to be closed even if an earlier file fails.
	sources := make([]*source.Source, len(inputs))
	err := forEachFile(len(inputs), d.fileWorkers(), func(i int) func() error {
		in := inputs[i]
		if in.file != nil || in.Pruned != nil || in.isSpared {
			return func() error {
				d.inputs = append(d.inputs, in)
				return nil
			}
		}
		look := func() identified {
			found := d.identify(ctx, in)
			sources[i] = found.source
			return found
		}
		if in.Stdin != nil || !source.IsRegular(in.Info) {
			// A pipe may block for ever, so it is not touched until all inputs before it have been admitted.
			return func() error { return d.admit(ctx, in, look()) }
		}
		found := look()
		return func() error { return d.admit(ctx, in, found) }
	})
	for _, src := range sources {
		if src != nil {
			d.sources = append(d.sources, src)
		}
	}
	if err != nil {
		return err
	}
	if d.format == nil || d.format.jsonKeys == nil {
		return nil
	}
	return d.probeKeys(ctx)
}

// identified is the outcome of the first look at an input.
type identified struct {
	source *source.Source // if set, it has to be closed, also after an error
	format *inputFormat   // nil if there is no content
	open   openFunc
	err    error
}

// identify tells an input's format, and reads its header or footer. Calls may overlap.
func (d *Dataset) identify(ctx context.Context, in input) identified {
	src, err := source.New(ctx, d.settings, in.Path, in.Info, in.Stdin, in.number)
	if err != nil {
		return identified{err: err}
	}
	head, err := src.Identify()
	if err != nil || len(head) == 0 {
		return identified{source: src, err: err}
	}
	name, err := detectFormat(&d.options, src, head)
	if err != nil {
		return identified{source: src, err: err}
	}
	detected := d.formats[name]
	return identified{source: src, format: detected, open: detected.inspect(src, head)}
}

// admit adds an input to the dataset, unless it is empty. Inputs must come here one at a time, in order.
func (d *Dataset) admit(ctx context.Context, in input, found identified) error {
	if found.err != nil {
		return found.err
	}
	if err := context.Cause(ctx); err != nil {
		return err
	}
	if found.format == nil {
		return nil
	}
	file, err := found.open()
	if err != nil || file == nil {
		return err
	}
	if d.format == nil {
		d.format = found.format
		d.firstPath = in.Path
	}
	if found.format != d.format {
		const message = "%s is %s but %s is %s; all inputs must have one format"
		return fault.Data(fmt.Sprintf(message, in.Path, found.format.name, d.firstPath, d.format.name))
	}
	if top, hasExtraLines := file.(fileWithExtraLines); hasExtraLines && d.keepsUnitRows {
		top.KeepUnitRows()
	}
	in.file = file
	in.source = found.source
	d.inputs = append(d.inputs, in)
	return nil
}
