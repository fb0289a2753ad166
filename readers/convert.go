package readers

import (
	"tsthin/internal/table"
	"tsthin/readers/infer"
)

// converter fills batches from blocks. Each worker has its own.
//
// It takes one column at a time. The block's fast path converts what it is sure of, and lists the other rows as misses.
// The misses are then read cell by cell. That is slow, but it handles every spelling, and finds the bad rows.
type converter struct {
	// These are fixed for the scan.
	schema           *infer.Schema
	plan             *table.ReadPlan
	times            timeParser
	ambiguous        Ambiguous // --ambiguous: which instant is meant by a time in the hour that daylight saving repeats
	filter           rowFilter
	timeTestsOfKeep  []columnTest // the tests of --keep on date-times
	comparedColumns  []int        // the columns that --where compares with a value
	testedAsNumbers  []int        // the columns with a unit, such as kg, that a test of --where or --keep needs as numbers
	wordColumns      []int        // the text columns that may yet prove numeric
	lacksNeededTimes bool         // the job needs times, but the schema has no columns, as when every JSON row is {}
	declaresKinds    bool         // the format states each column's type, as Parquet does

	// These describe the batch that is being filled.
	batch       *blockBatch
	marks       *infer.Marks // the decimal marks of its file
	hasBadValue []bool       // by row; see markBadValue

	// These buffers are reused.
	misses            []int32 // the rows of the current column that the fast path has left
	scratch           []byte
	rowNumbers        []int32       // 0, 1, 2 and so on
	watchedCells      table.Texts   // of a column that is checked but is not in the batch (watch.go)
	amounts           amountScratch // for amounts.go
	dates, timesOfDay table.Texts   // the cells of a time that is split over two columns
}

func (t *Table) newConverter(spec *scanSpec) *converter {
	needsTimeColumn := spec.plan.Time == table.TimeRequired && !t.dataset.options.NoTime
	return &converter{
		lacksNeededTimes: needsTimeColumn && len(t.Schema.Columns) == 0,
		schema:           t.inferred,
		plan:             &spec.plan,
		wordColumns:      spec.wordColumns,
		ambiguous:        t.dataset.options.Ambiguous,
		times:            timeParser{schema: t.inferred},
		filter:           t.newRowFilter(spec),
		comparedColumns:  t.comparedColumns(),
		timeTestsOfKeep:  t.timeTestsOfKeep(),
		testedAsNumbers:  t.testedColumns(needsNumbers),
		declaresKinds:    t.dataset.format.declaresKinds,
	}
}

// fill converts the plan's columns of a loaded block, and notes its bad rows and any cells that put the schema in doubt.
func (c *converter) fill(b *blockBatch) {
	c.start(b)
	plan := c.plan
	c.applyWhere()
	if c.readsTimes() {
		c.fillTimes()
		if c.filter.hours != nil {
			c.applyHours()
		}
	} else if c.lacksNeededTimes {
		c.rejectAllRows()
	}
	for i, column := range plan.Keys {
		c.fillTexts(column, &b.Keys[i], asKey)
	}
	// ValueColumns leaves out the columns of --keep and --keep-changes, which fillColumnsForKeep fills.
	numbers, texts := plan.ValueColumns()
	if plan.Paired {
		c.fillPairs(numbers, texts)
	} else {
		c.fillValues(numbers, texts)
	}
	c.fillColumnsForKeep()
	c.watchOtherColumns()
	c.tidyBadRows()
}

// fillValues converts some columns to numbers, and others to texts.
func (c *converter) fillValues(numbers, texts []int) {
	b := c.batch
	for i, column := range numbers {
		c.fillNumbers(column, &b.Numbers[i])
		if c.plan.Weights {
			c.checkWeights(column, &b.Numbers[i])
		}
	}
	// Under NullUnmatched, which the scans that learn the schema use, the rows that fail --where stay in the batch.
	// Their texts are made null, so that they do not influence the inferred types.
	mustHideUnmatched := c.plan.Filter == table.NullUnmatched
	for i, column := range texts {
		c.fillTexts(column, &b.Texts[i], asValue)
		if mustHideUnmatched {
			c.nullUnmatched(&b.Texts[i])
		}
	}
}

// start gives the batch all rows of its block, and room for the plan's columns.
func (c *converter) start(b *blockBatch) {
	c.batch = b
	c.hasBadValue = c.hasBadValue[:0]
	c.marks = c.schema.Marks[b.partIndex]
	b.Len = b.block.Len()
	// A reducer is handed only the Rows. Through their Source and Batch, it can get their records and retain their batch.
	rows := &b.Rows
	rows.Source = b
	rows.Batch = &b.Batch
	for len(c.rowNumbers) < b.Len {
		c.rowNumbers = append(c.rowNumbers, int32(len(c.rowNumbers)))
	}
	b.Index = append(b.Index[:0], c.rowNumbers[:b.Len]...)
	b.Times = b.Times[:0]
	b.Folds = b.Folds[:0]
	b.Keys = table.Resize(b.Keys, len(c.plan.Keys))
	b.Numbers = table.Resize(b.Numbers, len(c.plan.Numbers))
	b.Texts = table.Resize(b.Texts, len(c.plan.Texts))
}

// readsTimes reports whether the batch gets times.
func (c *converter) readsTimes() bool {
	if len(c.schema.TimeColumns) == 0 {
		return false
	}
	if c.plan.Time == table.TimeOptional {
		// The times are wanted only so that the output can respell them. Numeric ones are written like any other numbers.
		return !c.schema.Axis.Numeric
	}
	return c.plan.Time == table.TimeRequired
}

// fileColumn returns the block's own number for one of the table's columns, or -1 if its file lacks it.
func (c *converter) fileColumn(column int) int { return c.batch.part.binding.columns[column] }
