package readers

import (
	"context"
	"errors"
	"slices"

	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/readers/infer"
)

// Describe works out the table from the probe, and from what earlier scans have learnt about the input.
// It settles any doubts that arise meanwhile, so the caller need not try again after an error.
func (d *Dataset) Describe(ctx context.Context, needs infer.Needs) (*Table, error) {
	for {
		t, again, err := d.tryDescribe(ctx, needs)
		if err == nil && again {
			continue
		}
		if refusal := d.refuseWrapper(t); refusal != nil && ctx.Err() == nil {
			return nil, refusal
		}
		return t, err
	}
}

// DescribeAll is like Describe, but first searches all rows for columns that the probe lacks.
func (d *Dataset) DescribeAll(ctx context.Context, needs infer.Needs) (*Table, error) {
	if _, err := d.searchKeys(ctx); err != nil {
		return nil, err
	}
	return d.Describe(ctx, needs)
}

// tryDescribe is one try of Describe. If it learns something that changes the probe, it returns no table and sets again.
// An error takes precedence over again.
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
	mustOpenMore, err := t.revokeWrongSparing(ctx)
	if err != nil {
		return nil, true, t.learnFrom(ctx, err)
	}
	if mustOpenMore {
		return nil, true, d.openAll(ctx, d.inputs)
	}
	// If this schema can have no lines of units, any lines that were dropped as units were data.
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

// learnFrom tries to remove the cause of a failed probe, by settling a doubt or by searching for an unknown column.
// It returns nil if another try is worthwhile.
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
	var commaFiles []int
	for i, p := range t.parts {
		if p.binding != nil {
			delimiters[i] = p.binding.delimiter
		}
		if p.HasDecimalComma {
			commaFiles = append(commaFiles, i)
		}
	}
	d := t.dataset
	return infer.Input{
		Sample:          sample{table: t},
		Greatest:        t.greatestInFirstFile(),
		Columns:         united.columns,
		FileColumnCount: united.ownColumns,
		Delimiters:      delimiters,
		CommaFiles:      commaFiles,
		LayoutAdvice:    t.layoutAdvice(),
		IsDelimited:     d.format.isDelimited,
		DeclaresKinds:   d.format.declaresKinds,
		IsLive:          d.mode.isLive,
	}
}

// advisingFile is a file that can advise on flags that would split it into other columns. See infer.Input.LayoutAdvice.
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

// withSchema returns a new table with the same parts and the given schema. Its tests are not bound yet.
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

// marksOf returns the decimal marks, by column, of the first file with the given binding.
func (t *Table) marksOf(b *binding) []number.Mark { return t.inferred.Marks[b.firstPart].Columns }

// describeOrigin completes the schema with what a writer must know to give rows back as they came.
func (t *Table) describeOrigin(bindings []*binding) error {
	first := bindings[0]
	origin := first.schema.Origin()
	origin.HasOneDialect = !slices.ContainsFunc(bindings, func(b *binding) bool { return b.delimiter != first.delimiter })
	origin.Headless = !slices.ContainsFunc(bindings, func(b *binding) bool { return !b.schema.Origin().Headless })
	if origin.HasOneDialect {
		origin.DecimalComma = t.dataset.format.isDelimited && slices.ContainsFunc(t.marksOf(first), number.Mark.IsComma)
		origin.GroupsByPoints = t.dataset.format.isDelimited && slices.Contains(t.marksOf(first), number.Comma)
	} else {
		origin.Delimiter = ','
	}
	if count := len(first.schema.Columns()); len(bindings) == 1 && isIdentity(first.columns[:count]) {
		origin.VerbatimColumns = count
	}
	t.Schema.Origin = origin
	if uniteMetadata := t.dataset.format.uniteMetadata; uniteMetadata != nil {
		return uniteMetadata(t.parts, t.Schema)
	}
	return nil
}

// isIdentity reports whether columns is 0, 1, 2 and so on.
func isIdentity(columns []int) bool {
	for i, column := range columns {
		if column != i {
			return false
		}
	}
	return true
}

// keepUnitRows makes all files treat their supposed lines of units as data from now on. It reports whether any had such lines.
func (d *Dataset) keepUnitRows() bool {
	d.keepsUnitRows = true
	found := false
	for _, in := range d.inputs {
		if top, hasExtraLines := in.file.(fileWithExtraLines); hasExtraLines {
			found = top.KeepUnitRows() || found
		}
	}
	return found
}
