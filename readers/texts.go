package readers

import (
	"bytes"
	"math"

	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/readers/internal/format"
)

func (c *converter) fillTexts(column int, out *table.Texts, isKey bool) {
	s := c.slot
	if own := s.part.binding.columns[column]; own >= 0 {
		c.misses = s.block.Texts(own, out, c.misses[:0])
	} else {
		out.Reset(s.Len, nil)
		c.misses = format.MissAll(min(s.Len, 1), c.misses[:0])
	}
	for _, row := range c.misses {
		cell := s.cell(column, int(row))
		if isKey && cell.Kind == table.Untyped {
			cell.Text = bytes.Trim(cell.Text, " \t")
		}
		if out.Set(int(row), cell.Text); len(cell.Text) == 0 && cell.Kind != table.String {
			out.Spans[row] = table.Span{}
		}
	}
	if s.part.binding.columns[column] < 0 {
		for i := range out.Spans {
			out.Spans[i] = out.Spans[0]
		}
	}
	kind := c.schema.Columns[column].Kind
	hasNullWords := kind == table.NumberColumn || kind == table.TimeColumn
	if !hasNullWords && len(c.nulls.tokens) == 0 {
		return
	}
	makesPlain, mark := c.plan.Canonical && !isKey && kind == table.NumberColumn, s.part.marks.columns[column]
	looksAtAll := len(c.nulls.tokens) > 0 || makesPlain && (mark.IsComma() || mark == number.Unclear)
	for i := 0; i < len(out.Spans); i++ {
		if !looksAtAll {
			if i = out.SkipNumerals(i); i == len(out.Spans) {
				break
			}
		}
		if text := out.At(i); hasNullWords && c.nulls.isMissing(text) || c.nulls.isToken(text) {
			out.Spans[i] = table.Span{}
		} else if makesPlain {
			c.makePlain(column, i, out)
		}
	}
}

// makePlain rewrites a number that has separators or a decimal comma.
func (c *converter) makePlain(column, row int, out *table.Texts) {
	cell, mark := c.slot.cell(column, row), c.slot.part.marks.columns[column]
	var ok bool
	if c.scratch, ok = plainNumber(c.scratch[:0], cell, mark); ok {
		out.Set(row, c.scratch)
	} else if f := c.slot.part.marks.doubt(cell, column); f != nil {
		c.reject(int32(row), column, cell.Text, f, true)
	}
}

// fillPair is for table.Plan.Paired.
func (c *converter) fillPair(column int, numbers *table.Numbers, texts *table.Texts) {
	s := c.slot
	own, mark := s.part.binding.columns[column], s.part.marks.columns[column]
	numbers.Reset(s.Len)
	texts.Reset(s.Len, nil)
	clear(texts.Spans)
	if own < 0 || mark == number.Unclear {
		c.misses = format.MissAll(s.Len, c.misses[:0])
	} else {
		c.misses = s.block.ShortNumbers(own, mark, numbers.Floats, c.misses[:0])
	}
	for _, miss := range c.misses {
		row := int(miss)
		cell := s.cell(column, row)
		if numbers.Floats[row] = math.NaN(); c.nulls.isMissing(cell.Text) {
			continue
		}
		texts.Set(row, cell.Text)
		if c.makePlain(column, row, texts); number.IsShort(texts.At(row)) {
			n, _ := number.Parse(texts.At(row))
			numbers.Floats[row] = n.Float
		}
	}
}
