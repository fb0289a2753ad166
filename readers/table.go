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
// and its records mean nothing to the new one. A position may then be that of another row, since more files may be open.
type Table struct {
	Schema    *table.Schema
	Keys      []int             // the columns of --by
	KeepTests []*condition.Test // of --keep

	dataset *Dataset
	needs   infer.Needs
	parts   []part
	// inferred is nil in a draft: a table whose schema is yet to be inferred. A draft's cells can be read, but not converted.
	inferred *infer.Schema
	tests    []*condition.Test // of --where
}

// part is an input, with the mapping from one table's columns to its own. table.Place.Part is an index into Table.parts.
type part struct {
	input
	binding  *binding           // nil if it is pruned or spared
	fromPath map[int]table.Cell // the cells that its key=value folders and --file-column give, by the table's column
}

// fillsNullsFromPath reports whether a key=value folder gives a column's value to the rows that have none. That is so in JSON,
// where all files count as having each key that any of them has.
func (p *part) fillsNullsFromPath(column int) bool {
	return p.binding.namesCells && p.fromPath[column].Kind != table.Null
}

// binding maps the table's columns to file columns: the numbers that those columns have within a file.
// Files with the same header or schema share one binding. It is read-only once unite has returned.
type binding struct {
	schema     format.FileSchema
	delimiter  byte
	namesCells bool  // each record names its own cells, as in JSON
	columns    []int // by the table's column: the file column, or -1 if the files lack it
	firstPart  int   // the index of the first part that has this binding
}

// fileColumns translates some of the table's columns to file columns. It leaves out those that the files lack.
func (b *binding) fileColumns(columns []int) []int {
	var found []int
	for _, column := range columns {
		if b.columns[column] >= 0 {
			found = append(found, b.columns[column])
		}
	}
	return found
}

// RespellsTimes reports whether the rows' times are needed even for native output. That is so for Parquet inputs with
// different schemas, whose cells may have to be written by value rather than copied.
func (t *Table) RespellsTimes() bool {
	return t.dataset.format.declaresKinds && t.Schema.Origin.VerbatimColumns == 0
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
	if err := t.yearDoubt(&plan); err != nil {
		return err
	}
	doubts := t.newDoubtWatch(&plan)
	spec := scanSpec{plan: plan, newPreparer: newPreparer, wordColumns: doubts.wordCheck.watch.Columns}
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
	return doubts.wordCheck.doubtAtEnd()
}

// yearDoubt returns a doubt if a scan would read dates such as 24-01-15 that may start with the year.
// No such date can be read until that is settled, so the scan must not begin.
func (t *Table) yearDoubt(plan *table.ReadPlan) error {
	columns := t.testedColumns(testsDates)
	if plan.Time != table.TimeUnused {
		columns = append(columns, t.Schema.TimeColumns...)
	}
	for _, column := range columns {
		if doubt := t.inferred.YearDoubts[column]; doubt != nil {
			return doubt
		}
	}
	return nil
}
