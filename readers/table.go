package readers

import (
	"context"
	"strconv"

	"tsthin/internal/condition"
	"tsthin/internal/table"
	"tsthin/readers/infer"
	"tsthin/readers/internal/format"
)

// Table is a dataset under one schema. It never changes, and neither may its callers change its fields.
//
// Path, SpellPlace and NewDecoder may be called concurrently, also during a scan. The methods that take a context read
// the input, and must not overlap. Once one of them has returned a new Table, the old one must not be scanned again,
// and its places and records mean nothing to the new one.
type Table struct {
	Schema    *table.Schema
	Keys      []int             // the columns of --by
	KeepTests []*condition.Test // of --keep

	dataset *Dataset
	needs   infer.Needs
	parts   []part
	// inferred is nil in a draft, which serves Describe and can be probed but not converted.
	inferred *infer.Schema
	tests    []*condition.Test // of --where
}

// part is an input in the terms of one table. A table.Place counts these.
type part struct {
	input
	binding  *binding           // nil if it is pruned or spared
	fromPath map[int]table.Cell // its partitions and its path, by column
}

// binding maps the table's columns to those of the files that share a header or schema.
type binding struct {
	schema    format.FileSchema
	delimiter byte
	columns   []int // -1 where those files lack one
	firstPart int
}

// fileColumns returns the files' own numbers for those of the table's columns that they have.
func (b *binding) fileColumns(columns []int) []int {
	var own []int
	for _, column := range columns {
		if b.columns[column] >= 0 {
			own = append(own, b.columns[column])
		}
	}
	return own
}

// RespellsTimes reports whether even output in the input's format needs the rows' times,
// because inputs that differ in a column's declared type are written by their values.
func (t *Table) RespellsTimes() bool {
	return t.dataset.format.declaresKinds && t.Schema.Origin.Verbatim == 0
}

// Path returns the path of a row's input.
func (t *Table) Path(place table.Place) string { return t.parts[place.Part].Path }

// SpellPlace spells a place for a message.
func (t *Table) SpellPlace(place table.Place) string {
	separator := ": row "
	if t.dataset.format.hasLines {
		separator = ":"
	}
	if countsElements(t.parts[place.Part].file) {
		separator = ": element "
	}
	return t.Path(place) + separator + strconv.FormatInt(place.Line, 10)
}

// Scan reads the table from its start, until its end or until consume fails. table.ErrStop ends it without an error.
//
// Each worker calls newPreparer once, if that is not nil, and then the result on each batch that it fills.
// consume gets the batches in input order, one at a time, on any of the workers. It has to act on their bad rows,
// among which are the doubts about the schema.
//
// While a batch is retained, any number of goroutines may call the methods of its Source at once.
func (t *Table) Scan(
	ctx context.Context, plan table.ReadPlan, newPreparer func() table.Preparer, consume func(*table.Batch) error,
) error {
	doubts := t.newDoubtWatch(&plan)
	spec := scanSpec{plan: plan, newPreparer: newPreparer, wordColumns: doubts.words.Columns}
	if plan.Filter != table.NullUnmatched {
		spec.tests = t.tests
	}
	t.dataset.repeatedLines = 0
	consumerStopped := false
	err := t.scan(ctx, spec, func(b *blockBatch) error {
		t.dataset.repeatedLines += int64(len(b.block.Repeats()))
		doubts.check(b)
		err := consume(&b.Batch)
		consumerStopped = err != nil
		return err
	})
	if err != nil || consumerStopped {
		return err
	}
	return doubts.finish()
}
