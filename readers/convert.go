package readers

import (
	"cmp"
	"fmt"
	"slices"

	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/readers/infer"
)

// converter fills batches from blocks. Each worker has its own.
//
// It takes one column at a time. The block's fast path converts what it is sure of, and lists the other rows as misses.
// The misses are then read cell by cell. That is slow, but it handles every spelling, and finds the bad rows.
type converter struct {
	schema          *infer.Schema
	plan            *table.ReadPlan
	wordColumns     []int     // text columns that may yet prove numeric
	ambiguous       Ambiguous // --ambiguous
	times           timeParser
	filter          rowFilter
	compared        []int        // the columns that --where compares with a value, for which their kind must be right
	keepTimeTests   []columnTest // the tests of --keep on date-times
	testedAsNumbers []int        // the columns that a test of --where or --keep needs as numbers
	declaresKinds   bool         // the format states each column's type, as Parquet does

	batch *blockBatch  // the one being filled
	marks *infer.Marks // the decimal marks of its file

	isRejected []bool  // by row, whether rejectValue has noted a fault; empty until the batch's first fault
	misses     []int32 // the rows of the current column that the fast path has left
	scratch    []byte
	rowNumbers []int32       // 0, 1, 2 and so on
	watched    table.Texts   // the cells of a column that is checked but is not in the batch (watch.go)
	amounts    amountScratch // the buffers of amounts.go

	dates, timesOfDay table.Texts // the cells of a time that is split over two columns
}

func (t *Table) newConverter(spec *scanSpec) *converter {
	return &converter{
		schema:          t.inferred,
		plan:            &spec.plan,
		wordColumns:     spec.wordColumns,
		ambiguous:       t.dataset.options.Ambiguous,
		times:           timeParser{schema: t.inferred},
		filter:          t.newRowFilter(spec),
		compared:        t.comparedColumns(),
		keepTimeTests:   t.keepTimeTests(),
		testedAsNumbers: t.columnsTestedAsNumbers(),
		declaresKinds:   t.dataset.format.declaresKinds,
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
	}
	for i, column := range plan.Keys {
		c.fillTexts(column, &b.Keys[i], asKey)
	}
	numbers, texts := plan.WithoutKeepColumns()
	if plan.Paired {
		c.fillPairs(numbers, texts)
	} else {
		c.fillUnpaired(numbers, texts)
	}
	c.fillKeepColumns(len(numbers), len(texts))

	// These two look for signs that the schema is wrong: numbers in a column of words, and an unexpected decimal comma.
	c.tallyWords()
	b.strayComma = c.findStrayComma()

	b.Bad = sortAndCompactBadRows(b.Bad)
}

// fillUnpaired fills the numbers and texts of a plan that is not Paired.
func (c *converter) fillUnpaired(numbers, texts []int) {
	b := c.batch
	for i, column := range numbers {
		c.fillNumbers(column, &b.Numbers[i])
		if c.plan.Weights {
			c.checkWeights(column, &b.Numbers[i])
		}
	}
	// The scans that learn the schema evaluate --where, but drop no rows.
	// The texts of the rows that fail are made null, so that they do not shape the schema.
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
	c.isRejected = c.isRejected[:0]
	c.marks = c.schema.Marks[b.partIndex]
	b.Len = b.block.Len()
	b.Source = b
	b.Rows.Batch = &b.Batch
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

// readsTimes reports whether the batch gets times. Under TimeOptional, times are parsed only so that the output
// can spell them. A time column of plain numbers is written like any other column of numbers, so it is not parsed then.
func (c *converter) readsTimes() bool {
	isWanted := c.plan.Time == table.TimeRequired || c.plan.Time == table.TimeOptional && !c.schema.Axis.Numeric
	return isWanted && len(c.schema.TimeColumns) > 0
}

// fileColumn returns the block's own number for one of the table's columns, or -1 if its file lacks it.
func (c *converter) fileColumn(column int) int { return c.batch.part.binding.columns[column] }

// cellFault is why a cell was not read.
type cellFault struct {
	problem string      // completes a sentence about the value
	topic   table.Topic // set if the cell may prove readable once the schema is revised
	value   string      // if set, the doubt carries this in place of the cell's text
	// taintsColumn is for a time that contradicts its column's order of day and month, so that
	// other rows may be misread too. The row is then bad even under TimeOptional.
	taintsColumn bool
	namesRemedy  bool // see table.BadRow.NamesRemedy
}

// isDoubt reports whether the cell may prove fine once more of the input is known.
func (f *cellFault) isDoubt() bool { return f.topic != "" }

func (f *cellFault) concernsOnlyItsCell() bool { return !f.isDoubt() && !f.taintsColumn }

var (
	missingTime = &cellFault{} // badRow recognises it by its address, and words the problem.
	doubtedMark = &cellFault{topic: table.DecimalMark}
)

// badRow describes the row of a cell that was not read. Its line is an offset in the block, until placeBadRows converts it.
func (c *converter) badRow(row int32, column int, text []byte, why *cellFault) table.BadRow {
	bad := table.BadRow{Row: row, Place: table.Place{Line: c.batch.block.Line(int(row))}, NamesRemedy: why.namesRemedy}
	name := fault.Quote(c.schema.Columns[column].Name)
	switch {
	case why.isDoubt():
		bad.Doubt = &table.DoubtError{Topic: why.topic, Column: column, Value: cmp.Or(why.value, string(text))}
	case why == missingTime:
		bad.Problem = fmt.Sprintf("the time in column %s is missing", name)
	default:
		bad.Problem = fmt.Sprintf("%s in column %s %s", fault.Quote(text), name, why.problem)
	}
	return bad
}

// rejectValue notes a row that is bad for a cell other than its time.
func (c *converter) rejectValue(row int32, column int, text []byte, why *cellFault) {
	if c.isDropped(row) {
		return // The row has failed --where or --hours, so its other cells do not matter.
	}
	// Only a row's first fault is reported, and a wide row can have thousands. Doubts are always noted.
	if !why.isDoubt() {
		if len(c.isRejected) == 0 {
			c.isRejected = append(c.isRejected, make([]bool, c.batch.block.Len())...)
		}
		if c.isRejected[row] {
			return
		}
		c.isRejected[row] = true
	}
	bad := c.badRow(row, column, text, why)
	bad.InValue = true
	c.batch.Bad = append(c.batch.Bad, bad)
}

// sortAndCompactBadRows puts a batch's bad rows into input order. A row with several bad cells is listed several times,
// and one report is enough, so adjacent repeats are dropped. But a doubt and a definite fault both stay,
// since they are handled differently: the fault may be skipped, and the doubt makes the job start over.
func sortAndCompactBadRows(bad []table.BadRow) []table.BadRow {
	slices.SortStableFunc(bad, func(a, b table.BadRow) int {
		return cmp.Or(cmp.Compare(a.Row, b.Row), cmp.Compare(rankInRow(a), rankInRow(b)))
	})
	return slices.CompactFunc(bad, func(a, b table.BadRow) bool {
		// An Unsplit line borrows the Row of the row below it, so an equal Row does not make them the same row.
		isSameRow := a.Row == b.Row && !a.Unsplit && !b.Unsplit
		return isSameRow && (a.Doubt == nil) == (b.Doubt == nil)
	})
}

// rankInRow orders the faults that have the same Row. Of a bad time and a bad value in one row,
// sortAndCompactBadRows keeps the first, so the bad time goes first.
// If the bad value were kept instead, the grouper might ignore it, as it does for a row outside --from and --to.
func rankInRow(bad table.BadRow) int {
	switch {
	case bad.Unsplit: // The line stands above the row.
		return 0
	case !bad.InValue: // The time is bad.
		return 1
	}
	return 2
}
