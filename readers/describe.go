package readers

import (
	"context"
	"errors"
	"slices"

	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/readers/infer"
)

// Describe works out the table from the probe and all that was learnt since.
// It settles the doubts that it meets itself, so its errors are final.
func (d *Dataset) Describe(ctx context.Context, needs infer.Needs) (*Table, error) {
	for {
		t, again, err := d.tryDescribe(ctx, needs)
		if err == nil && again {
			continue
		}
		if refusal := d.refuseWrapper(d.unlessWrapper(t)); refusal != nil && ctx.Err() == nil {
			return nil, refusal
		}
		return t, err
	}
}

// wrappingFile is a file whose first row may be no row, but a wrapper around the real ones.
type wrappingFile interface {
	WrapsRows() bool
}

// unlessWrapper returns nil for a table whose first row holds the real ones, whatever time it has itself.
// A live input may yet bring more such rows.
func (d *Dataset) unlessWrapper(t *Table) *Table {
	if len(d.inputs) == 0 || d.mode.isLive {
		return t
	}
	if file, mayWrap := d.inputs[0].file.(wrappingFile); mayWrap && file.WrapsRows() {
		return nil
	}
	return t
}

// DescribeAll is Describe after a look through all rows for columns that the probe lacks.
func (d *Dataset) DescribeAll(ctx context.Context, needs infer.Needs) (*Table, error) {
	if _, err := d.searchKeys(ctx); err != nil {
		return nil, err
	}
	return d.Describe(ctx, needs)
}

// tryDescribe returns no table, and asks to be called again, when it has learnt something that changes the probe.
func (d *Dataset) tryDescribe(ctx context.Context, needs infer.Needs) (t *Table, again bool, err error) {
	united, err := unite(d.inputs, d.options.FileColumn)
	if err != nil {
		return nil, false, err
	}
	draft := &Table{dataset: d, needs: needs, parts: united.parts}
	t, err = draft.inferTable(ctx, united)
	if err != nil {
		if err := draft.learnFrom(ctx, err); err != nil {
			return nil, false, err
		}
		return nil, true, nil
	}
	isRecalled, err := t.recallSpared(ctx)
	if err != nil {
		return nil, true, t.learnFrom(ctx, err)
	}
	if isRecalled {
		return nil, true, d.openAll(ctx, d.inputs)
	}
	if !t.inferred.MayHaveUnits {
		if hadAny := d.keepUnitRows(); hadAny {
			return nil, true, nil
		}
	}
	if err := t.describeOrigin(united.bindings); err != nil {
		return nil, false, err
	}
	if !t.agreesWithPruned(united.bindings) {
		return nil, true, d.openPruned(ctx)
	}
	return t, false, nil
}

// learnFrom takes the error of a probe. It returns nil if it has learnt enough for another try.
func (t *Table) learnFrom(ctx context.Context, failure error) error {
	if cause := context.Cause(ctx); cause != nil {
		return cause
	}
	if doubt, isDoubt := errors.AsType[*table.DoubtError](failure); isDoubt {
		if why := t.dataset.WhyNotRewindable(); why != "" {
			return t.Unsettled(doubt, why)
		}
		return t.learn(ctx, doubt)
	}
	if errors.As(failure, new(table.UnknownColumnError)) {
		found, err := t.dataset.searchKeys(ctx)
		if found || err != nil {
			return err
		}
	}
	return failure
}

func (t *Table) inferInput(united *union) infer.Input {
	delimiters := make([]byte, len(t.parts))
	for i, p := range t.parts {
		if p.binding != nil {
			delimiters[i] = p.binding.delimiter
		}
	}
	d := t.dataset
	return infer.Input{
		Sample:        sample{table: t},
		Greatest:      t.greatestInFirstFile(),
		Columns:       united.columns,
		OwnColumns:    united.ownColumns,
		Delimiters:    delimiters,
		LayoutAdvice:  t.layoutAdvice(),
		IsDelimited:   d.format.isDelimited,
		DeclaresKinds: d.format.declaresKinds,
		IsLive:        d.mode.isLive,
	}
}

// advisingFile is a file that may know a better layout than the one it was read in.
type advisingFile interface {
	LayoutAdvice() string
}

func (t *Table) layoutAdvice() string {
	for _, p := range t.parts {
		if file, mayAdvise := p.file.(advisingFile); mayAdvise {
			return file.LayoutAdvice()
		}
	}
	return ""
}

// withSchema returns the same parts under a schema.
func (t *Table) withSchema(inferred *infer.Schema) *Table {
	return &Table{
		Schema:   inferred.Schema,
		Keys:     inferred.Keys,
		dataset:  t.dataset,
		needs:    t.needs,
		parts:    t.parts,
		inferred: inferred,
	}
}

// marksOf returns the decimal marks of the first file that has a binding.
func (t *Table) marksOf(b *binding) []number.Mark { return t.inferred.Marks[b.firstPart].Columns }

// describeOrigin completes the schema with what a writer must know to give rows back as they came.
func (t *Table) describeOrigin(bindings []*binding) error {
	first := bindings[0]
	origin := first.schema.Origin()
	origin.Alike = !slices.ContainsFunc(bindings, func(b *binding) bool { return b.delimiter != first.delimiter })
	origin.Headless = !slices.ContainsFunc(bindings, func(b *binding) bool { return !b.schema.Origin().Headless })
	if origin.Alike {
		origin.DecimalComma = t.dataset.format.isDelimited && slices.ContainsFunc(t.marksOf(first), number.Mark.IsComma)
	} else {
		origin.Delimiter = ','
	}
	if count := len(first.schema.Columns()); len(bindings) == 1 && isIdentity(first.columns[:count]) {
		origin.Verbatim = count
	}
	t.Schema.Origin = origin
	if uniteMetadata := t.dataset.format.uniteMetadata; uniteMetadata != nil {
		return uniteMetadata(t.parts, t.Schema)
	}
	return nil
}

// isIdentity reports the list 0, 1, 2 and so on.
func isIdentity(columns []int) bool {
	for i, column := range columns {
		if column != i {
			return false
		}
	}
	return true
}

// keepUnitRows takes the unit rows of all files for data from now on, and reports whether there were any.
func (d *Dataset) keepUnitRows() bool {
	d.keepsUnitRows = true
	found := false
	for _, in := range d.inputs {
		if top, hasTop := in.file.(fileWithTop); hasTop {
			found = top.KeepUnitRows() || found
		}
	}
	return found
}
