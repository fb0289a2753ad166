package readers

import (
	"bytes"
	"math"

	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/readers/infer"
	"tsthin/readers/internal/format"
)

// textUse is what the texts of a column are for. It decides how much they are normalised.
type textUse int

const (
	asValue   textUse = iota // numbers are made plain if the plan is Canonical
	asKey                    // for keys and tests: unquoted text loses its padding, and numbers keep their spelling
	asWatched                // for --keep-changes: unquoted text loses its padding, and numbers are made plain
)

// fillTexts converts a column to texts.
func (c *converter) fillTexts(column int, out *table.Texts, use textUse) {
	b := c.batch
	if fileColumn := c.fileColumn(column); fileColumn >= 0 {
		c.misses = b.block.Texts(fileColumn, out, c.misses[:0])
		for _, row := range c.misses {
			setText(out, int(row), b.block.Cell(fileColumn, int(row)), use)
		}
		if b.part.fillsNullsFromPath(column) {
			fillNulls(out, b.part.fromPath[column], use)
		}
	} else {
		out.Reset(b.Len, nil)
		fillWithOneText(out, b.part.fromPath[column], use)
	}
	c.applyKind(column, out, use)
}

// setText stores a cell as the text of a row. An empty cell becomes null, unless it is a quoted string.
func setText(out *table.Texts, row int, cell table.Cell, use textUse) {
	text := cell.Text
	if use != asValue && cell.Kind == table.Untyped {
		text = bytes.Trim(text, " \t")
	}
	if len(text) == 0 && cell.Kind != table.String {
		out.Spans[row] = table.Span{}
		return
	}
	out.Set(row, text)
}

func fillNulls(out *table.Texts, cell table.Cell, use textUse) {
	for row := range out.Spans {
		if out.IsNull(row) {
			setText(out, row, cell, use)
		}
	}
}

func fillWithOneText(out *table.Texts, cell table.Cell, use textUse) {
	if len(out.Spans) == 0 {
		return
	}
	setText(out, 0, cell, use)
	for i := range out.Spans {
		out.Spans[i] = out.Spans[0]
	}
}

// applyKind does what depends on a column's kind. It makes missing values null, such as NA among numbers, and rewrites
// numbers in plain form if the use calls for that.
func (c *converter) applyKind(column int, out *table.Texts, use textUse) {
	nulls := &c.schema.Nulls
	kind := c.schema.Columns[column].Kind
	hasNullWords := kind == table.NumberColumn || kind == table.TimeColumn
	if !hasNullWords && !nulls.HasTokens() {
		return
	}
	makesPlain := (c.plan.Canonical && use == asValue || use == asWatched) && kind == table.NumberColumn
	mark := c.marks.Columns[column]
	// A text of only digits, points and the like usually needs no change, so the loop can skip such texts quickly.
	mayRewriteNumerals := makesPlain && (mark.IsComma() || mark == number.Unclear || c.schema.Columns[column].Unit != "")
	skipsNumerals := !nulls.HasTokens() && !mayRewriteNumerals
	if skipsNumerals && out.AreIntegers {
		return
	}
	for row := 0; row < len(out.Spans); row++ {
		if skipsNumerals {
			row = out.SkipNumerals(row)
			if row == len(out.Spans) {
				break
			}
		}
		if text := out.At(row); hasNullWords && nulls.IsMissing(text) || nulls.IsToken(text) {
			out.Spans[row] = table.Span{}
		} else if makesPlain {
			c.makePlain(column, row, out)
		}
	}
}

// makePlain rewrites a number that has separators, a decimal comma or the unit of its column.
func (c *converter) makePlain(column, row int, out *table.Texts) {
	stored := c.batch.cell(column, row)
	cell, unitFault := c.withoutUnit(stored, column)
	// A cell with another unit can stay as it is, since its text equals no plain number. But a cell with no unit is a fault:
	// 5 would compare as equal to 5 W, once that has lost its unit.
	if unitFault != nil && !isAmount(bytes.TrimSpace(stored.Text)) {
		c.noteBadValue(int32(row), column, stored.Text, unitFault)
		return
	}
	var isNumber bool
	c.scratch, isNumber = infer.PlainNumber(c.scratch[:0], cell, c.marks.Columns[column])
	if isNumber {
		out.Set(row, c.scratch)
	} else if c.marks.IsInDoubt(cell, column) {
		c.noteBadValue(int32(row), column, stored.Text, doubtedMark)
	}
}

// fillPairs fills the numbers and texts of a plan that is Paired.
func (c *converter) fillPairs(numbers, texts []int) {
	b := c.batch
	nextNumber := 0 // an index into numbers
	for i, column := range texts {
		if nextNumber < len(numbers) && numbers[nextNumber] == column {
			c.fillPair(column, &b.Numbers[nextNumber], &b.Texts[i])
			nextNumber++
		} else {
			c.fillTexts(column, &b.Texts[i], asValue)
		}
	}
}

// fillPair converts one column of a Paired plan. A cell goes into numbers if no other value rounds to the same float.
// Otherwise the cell goes into texts, and numbers gets a NaN.
func (c *converter) fillPair(column int, numbers *table.Numbers, texts *table.Texts) {
	b := c.batch
	fileColumn := c.fastPathColumn(column)
	mark := c.marks.Columns[column]
	numbers.Reset(b.Len)
	texts.Reset(b.Len, nil)
	clear(texts.Spans)
	if fileColumn < 0 || mark == number.Unclear || c.schema.Columns[column].Unit != "" {
		c.misses = format.MissAll(b.Len, c.misses[:0])
	} else {
		c.misses = b.block.ShortNumbers(fileColumn, mark, numbers.Floats, c.misses[:0])
	}
	for _, miss := range c.misses {
		row := int(miss)
		numbers.Floats[row] = math.NaN()
		text := b.cell(column, row).Text
		if c.schema.Nulls.IsMissing(text) {
			continue
		}
		texts.Set(row, text)
		c.makePlain(column, row, texts)
		if plain := texts.At(row); number.IsShort(plain) {
			value, _ := number.Parse(plain)
			numbers.Floats[row] = value.Float
		}
	}
}
