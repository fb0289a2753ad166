package readers

import (
	"slices"

	"tsthin/internal/condition"
	"tsthin/internal/table"
)

// Workers also look through some columns that the job does not read, for cells that would change the schema.

// watchOtherColumns notes two signs of a wrong schema for the doubtWatch:
// numbers in a column of words, and an unexpected decimal mark.
func (c *converter) watchOtherColumns() {
	c.tallyWords()
	c.batch.strayMark = c.findStrayMark()
}

// tallyWords counts the words and numbers in each text column that may yet prove numeric.
func (c *converter) tallyWords() {
	b := c.batch
	b.wordTallies = table.Resize(b.wordTallies, len(c.wordColumns))
	for i, column := range c.wordColumns {
		c.fillTexts(column, &c.watchedCells, asKey)
		// Rows that fail --where are not counted, except in a column that --where compares: that one is read in every row.
		if !slices.Contains(c.comparedColumns, column) {
			c.nullUnmatched(&c.watchedCells)
		}
		b.wordTallies[i].Count(blockForInference{batch: b}, column, &c.watchedCells)
	}
}

// strayMark is a number that speaks against the decimal mark that its file was taken to have.
type strayMark struct {
	column, row int
	text        string
}

// findStrayMark returns the batch's first stray mark, or nil.
func (c *converter) findStrayMark() *strayMark {
	var first *strayMark
	rowsToSearch := c.batch.Len
	for _, column := range c.columnsWithStrayMarks() {
		c.fillTexts(column, &c.watchedCells, asValue)
		for row := range rowsToSearch {
			if text := c.watchedCells.At(row); c.marks.IsRefutedBy(text, c.schema.Columns[column].Unit) {
				first = &strayMark{column: column, row: row, text: string(text)}
				rowsToSearch = row
				break
			}
		}
	}
	return first
}

// columnsWithStrayMarks lists the columns in which the batch may have a stray mark that matters.
// Even a column that the job does not read can matter, since a mark there changes how 1.234 is read in the others.
func (c *converter) columnsWithStrayMarks() []int {
	b := c.batch
	// In a file that is delimited by commas, a point never stands between thousands.
	mayShowComma := c.marks.IsAssumed() && b.part.binding.delimiter != ','
	switch {
	case c.marks.MayBeRefuted() && c.interpretsNumbers():
		// A stray mark in a column that is converted to numbers is a doubt anyway.
		return c.schema.OfKind(table.NumberColumn, c.schema.Except(c.plan.Numbers))
	case mayShowComma && c.interpretsNumbers() && b.block.MayHoldDecimalComma():
		return c.schema.OfKind(table.NumberColumn, c.schema.All())
	}
	return nil
}

// interpretsNumbers reports whether the job depends on the value of any number, and does not just copy its text.
func (c *converter) interpretsNumbers() bool {
	plan := c.plan
	testsNumbers := slices.ContainsFunc(c.filter.tests, func(test columnTest) bool { return test.Form == condition.Numbers })
	readsNumericTimes := len(c.batch.Times) > 0 && c.schema.Axis.Numeric
	respellsNumbers := plan.WillParseRecords || plan.Canonical || plan.ColumnsForKeep.WatchedTextCount > 0
	return len(plan.Numbers) > 0 || testsNumbers || readsNumericTimes || respellsNumbers
}
