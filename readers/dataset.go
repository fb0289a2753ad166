package readers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/readers/discover"
	"tsthin/readers/infer"
	"tsthin/readers/internal/format"
	"tsthin/readers/internal/source"
	"tsthin/readers/internal/text"
)

// Dataset is the opened inputs, and all that has been learnt about them. It owns the copies of pipes until Close.
//
// Only one goroutine at a time may call its methods, or those of its tables that read the input.
type Dataset struct {
	options  Options
	mode     mode
	settings *source.Settings
	formats  map[table.Format]*inputFormat

	inputs    []input // those that have content or are pruned, in input order
	sources   []*source.Source
	format    *inputFormat // nil while no input has content
	firstPath string       // of the input that set the format

	learned       *infer.Learned
	keepsUnitRows bool
	searchedKeys  bool
	searchedWords bool
	repeatedLines int64
}

// input is one of the files given to Open.
type input struct {
	discover.Input
	number int         // among those files
	file   format.File // nil while it is pruned
}

// Open looks at the start of each file that is not pruned.
func Open(ctx context.Context, files []discover.Input, options Options) (*Dataset, error) {
	options.BlockSize = cmp.Or(options.BlockSize, text.BlockSize)
	options.Progress = cmp.Or(options.Progress, new(atomic.Int64))
	d := &Dataset{
		options: options,
		mode:    modeOf(&options),
		formats: newFormats(&options),
		learned: infer.NewLearned(),
		settings: &source.Settings{
			FS:       options.FS,
			TempDir:  options.TempDir,
			Encoding: options.Encoding,
			Live:     options.Live,
			Progress: options.Progress,
		},
	}
	inputs := make([]input, len(files))
	for i, file := range files {
		inputs[i] = input{Input: file, number: i}
	}
	if err := d.openAll(ctx, inputs); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// openAll makes the given inputs those of the dataset. It opens each that is neither open nor pruned, and drops the empty ones.
func (d *Dataset) openAll(ctx context.Context, inputs []input) error {
	d.inputs = make([]input, 0, len(inputs))
	for _, in := range inputs {
		if in.file != nil || in.Pruned != nil {
			d.inputs = append(d.inputs, in)
			continue
		}
		if err := d.admit(in, d.identify(ctx, in.Input)); err != nil {
			return err
		}
		if err := context.Cause(ctx); err != nil {
			return err
		}
	}
	if d.IsEmpty() || d.format.keys == nil {
		return nil
	}
	return d.probeKeys(ctx)
}

// identified is the outcome of the first look at an input.
type identified struct {
	source *source.Source // if set, it has to be closed, also after an error
	head   []byte         // the start of the content, unpacked
	format *inputFormat   // nil if there is no content
	err    error
}

// identify reads the start of one input and tells its format. It changes nothing else, so calls may overlap.
func (d *Dataset) identify(ctx context.Context, in discover.Input) identified {
	src, err := source.New(ctx, d.settings, in.Path, in.Info, in.Stdin)
	if err != nil {
		return identified{err: err}
	}
	head, err := src.Identify()
	if err != nil || len(head) == 0 {
		return identified{source: src, err: err}
	}
	name, err := detectFormat(&d.options, src, head)
	return identified{source: src, head: head, format: d.formats[name], err: err}
}

// admit reads an input's header or footer, and adds it to the dataset. Inputs must come here one at a time, in order.
func (d *Dataset) admit(in input, found identified) error {
	if found.source != nil {
		d.sources = append(d.sources, found.source)
	}
	if found.err != nil || found.format == nil {
		return found.err
	}
	file, err := found.format.open(found.source, found.head)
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
	if top, hasTop := file.(fileWithTop); hasTop && d.keepsUnitRows {
		top.KeepUnitRows()
	}
	in.file = file
	d.inputs = append(d.inputs, in)
	return nil
}

// Close drops the copies of pipes.
func (d *Dataset) Close() {
	for _, src := range d.sources {
		src.Close()
	}
}

// IsEmpty reports that there is not even a header. Such a dataset must not be described.
func (d *Dataset) IsEmpty() bool { return d.format == nil }

// Format returns the format of the inputs. It is empty if the dataset is.
func (d *Dataset) Format() table.Format {
	if d.IsEmpty() {
		return ""
	}
	return d.format.name
}

// Size returns the bytes that one scan reads, or -1 if there is a pipe.
func (d *Dataset) Size() int64 {
	var size int64
	for _, src := range d.sources {
		if src.Size() < 0 {
			return -1
		}
		size += src.Size()
	}
	return size
}

// DroppedLines counts the title, comment and unit lines.
func (d *Dataset) DroppedLines() int64 {
	var lines int64
	for _, in := range d.inputs {
		if top, hasTop := in.file.(fileWithTop); hasTop {
			lines += int64(top.Dropped())
		}
	}
	return lines
}

// RepeatedLines counts the lines from the top of a file that the latest Scan met again among its rows.
func (d *Dataset) RepeatedLines() int64 { return d.repeatedLines }

// Rewindable reports whether all inputs can still be read from their start.
func (d *Dataset) Rewindable() bool { return d.WhyNotRewindable() == "" }

// WhyNotRewindable is the end of a sentence about something that came too late. It is empty if the dataset is rewindable.
func (d *Dataset) WhyNotRewindable() string {
	switch {
	case d.mode.isEndless:
		return "and --stream cannot start over"
	case slices.ContainsFunc(d.sources, func(src *source.Source) bool { return !src.Rewindable() }):
		return "and the run cannot start over after 1 GiB of a pipe"
	}
	return ""
}

// KeepAll lifts the cap on the copies of pipes.
func (d *Dataset) KeepAll() {
	for _, src := range d.sources {
		src.KeepAll()
	}
}

// KeepNoMore ends the copying of pipes. Only one more scan can follow.
func (d *Dataset) KeepNoMore() {
	for _, src := range d.sources {
		src.KeepNoMore()
	}
}

// verify fails if an input has changed since it was found.
func (d *Dataset) verify() error {
	for _, src := range d.sources {
		err := src.Verify()
		if errors.Is(err, source.ErrGrew) {
			return &table.DoubtError{Topic: table.LastRecord, Value: src.Name}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
