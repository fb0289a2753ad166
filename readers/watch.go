package readers

import (
	"bytes"
	"slices"

	"tsthin/internal/condition"
	"tsthin/internal/number"
	"tsthin/internal/table"
)

// Workers also look through some columns that the job does not read, for cells that would change the schema.

// watchOtherColumns notes two signs of a wrong schema for the doubtWatch:
// numbers in a column of words, and an unexpected decimal comma.
func (c *converter) watchOtherColumns() {
	c.tallyWords()
	c.batch.strayComma = c.findStrayComma()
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

// strayComma is a number with a comma, in a file that was taken to have none.
type strayComma struct {
	column, row int
	text        string
}

// findStrayComma returns the batch's first stray comma in any numeric column, or nil. Even a column that the job does not
// read matters, since a decimal comma there changes how 1.234 is read in the others.
// That is not so in a file that is delimited by commas.
func (c *converter) findStrayComma() *strayComma {
	b := c.batch
	if !c.interpretsNumbers() || b.part.binding.delimiter == ',' || !c.marks.IsAssumed() || !b.block.MayHoldDecimalComma() {
		return nil
	}
	var first *strayComma
	rowsToSearch := b.Len
	for _, column := range c.schema.OfKind(table.NumberColumn, c.schema.All()) {
		c.fillTexts(column, &c.watchedCells, asValue)
		for row := range rowsToSearch {
			if text := c.watchedCells.At(row); isCommaNumber(text, c.schema.Columns[column].Unit) {
				first = &strayComma{column: column, row: row, text: string(text)}
				rowsToSearch = row
				break
			}
		}
	}
	return first
}

// interpretsNumbers reports whether the job depends on the value of any number, and does not just copy its text.
func (c *converter) interpretsNumbers() bool {
	plan := c.plan
	testsNumbers := slices.ContainsFunc(c.filter.tests, func(test columnTest) bool { return test.Form == condition.Numbers })
	readsNumericTimes := len(c.batch.Times) > 0 && c.schema.Axis.Numeric
	respellsNumbers := plan.WillParseRecords || plan.Canonical || plan.ColumnsForKeep.WatchedTextCount > 0
	return len(plan.Numbers) > 0 || testsNumbers || readsNumericTimes || respellsNumbers
}

// isCommaNumber reports whether text is a number with a comma in it. unit is that of its column, and may be empty.
func isCommaNumber(text []byte, unit string) bool {
	if bytes.IndexByte(text, ',') < 0 {
		return false
	}
	if unit != "" {
		text, _ = number.WithoutUnit(text, unit)
	}
	return number.EvidenceOf(text) != number.NoNumber
}
