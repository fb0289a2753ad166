package readers

import (
	"bytes"
	"math"

	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/readers/infer"
	"tsthin/readers/internal/format"
)

// fillNumbers converts a column to numbers. Booleans and date-times become numbers in their natural order.
func (c *converter) fillNumbers(column int, out *table.Numbers) {
	b := c.batch
	fileColumn := c.fastPathColumn(column)
	mark := c.marks.Columns[column]
	out.Reset(b.Len)
	switch {
	case !b.part.has(column):
		for i := range out.Floats {
			out.Floats[i] = number.Null()
		}
		out.HasNull = true
		return
	case fileColumn < 0 || c.schema.Columns[column].Kind != table.NumberColumn || mark == number.Unclear:
		c.misses = format.MissAll(b.Len, c.misses[:0])
	case c.schema.Columns[column].Unit != "":
		c.fillAmounts(column, out)
	default:
		c.misses = b.block.Numbers(fileColumn, mark, out, c.misses[:0])
	}
	for _, row := range c.misses {
		if c.isDropped(row) {
			continue
		}
		cell := b.cell(column, int(row))
		value, why := c.parseNumber(cell, column)
		out.Set(int(row), value)
		if why != nil {
			c.noteBadValue(row, column, cell.Text, why)
		}
	}
	if len(c.schema.Nulls.Numbers) > 0 {
		c.nullByValue(column, out)
	}
}

// fastPathColumn is like fileColumn, but also returns -1 if a key=value folder fills the column's nulls.
// The block's fast path knows nothing of folders, so such a column is read cell by cell.
func (c *converter) fastPathColumn(column int) int {
	if c.batch.part.fillsNullsFromPath(column) {
		return -1
	}
	return c.fileColumn(column)
}

var noWeight = &cellFault{problem: "is negative or infinite, so it is no weight"}

// checkWeights makes a bad row of each row whose sampling weight is negative or infinite.
func (c *converter) checkWeights(column int, weights *table.Numbers) {
	for row, weight := range weights.Floats {
		if weight < 0 || weight > math.MaxFloat64 {
			c.noteBadValue(int32(row), column, c.batch.cell(column, row).Text, noWeight)
		}
	}
}

// nullByValue makes null the numbers that equal a token of --null, such as -999. The fast path has read them as numbers.
func (c *converter) nullByValue(column int, out *table.Numbers) {
	nulls := &c.schema.Nulls
	// A float32 column cannot hold -999.9 exactly, so that token also has to match the nearest float32.
	leaf := c.schema.Columns[column].Leaf
	isFloat32 := leaf != nil && leaf.Width() == 4 && !c.schema.Columns[column].Integers
	for _, token := range nulls.Numbers {
		isNaN := math.IsNaN(token.Float)
		rounded := float64(float32(token.Float))
		for i, value := range out.Floats {
			isToken := value == token.Float && out.At(i) == token || isNaN && math.IsNaN(value)
			if isToken || isFloat32 && value == rounded {
				out.Set(i, number.Number{Float: number.Null()})
			}
		}
	}
}

// parseNumber is the slow and complete reading of one cell. Along with a fault, it returns null.
func (c *converter) parseNumber(cell table.Cell, column int) (number.Number, *cellFault) {
	null := number.Number{Float: number.Null()}
	text := bytes.TrimSpace(cell.Text)
	if c.schema.Nulls.IsMissing(text) || c.schema.Columns[column].Unit != "" && infer.IsAbsentAmount(text) {
		return null, nil
	}
	switch c.schema.Columns[column].Kind {
	case table.BoolColumn:
		if !infer.IsBool(text) {
			return null, &cellFault{problem: "is neither true nor false (--null reads it as missing)"}
		}
		// Of the two words, in whatever case, only "true" has four letters.
		if len(text) == len("true") {
			return number.FromInt(1), nil
		}
		return number.FromInt(0), nil
	case table.TimeColumn:
		reading, err := c.schema.Spellings[column].Parse(text)
		if err != nil {
			return null, timeFault(err, text)
		}
		return number.FromInt(reading.Clock - reading.Offset), nil
	}
	cell, why := c.withoutUnit(cell, column)
	if why != nil {
		return null, why
	}
	var isNumber bool
	c.scratch, isNumber = infer.PlainNumber(c.scratch[:0], cell, c.marks.Columns[column])
	if !isNumber {
		return null, c.whyNoNumber(cell, column)
	}
	value, _ := number.Parse(c.scratch)
	return value, nil
}

// longestSuggestedToken is the most bytes of a cell that advice spells out as an argument of --null.
const longestSuggestedToken = 40

func (c *converter) whyNoNumber(cell table.Cell, column int) *cellFault {
	if c.marks.IsInDoubt(cell, column) {
		return doubtedMark
	}
	text := bytes.TrimSpace(cell.Text)
	if number.EvidenceOf(text) != number.NoNumber {
		const advice = "--decimal says which is right; --null reads it as missing"
		return &cellFault{problem: "has another decimal mark than most numbers in that column (" + advice + ")"}
	}
	// A cell such as 5 W holds real data, so the message does not suggest --null.
	if isAmount(text) {
		if c.schema.Columns[column].MayGetUnit {
			return lateUnit
		}
		const advice = "compute on other columns with -y, or first rewrite this one without units"
		return &cellFault{problem: "has a unit, which the numbers of that column do not share; " + advice, hasAdvice: true}
	}
	token := "TOKEN"
	if len(text) <= longestSuggestedToken {
		token = fault.Argument(string(text))
	}
	return &cellFault{problem: "is not a number (--null " + token + " reads it as missing)"}
}
