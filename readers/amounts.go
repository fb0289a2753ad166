package readers

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/simd"
	"tsthin/internal/table"
	"tsthin/readers/infer"
	"tsthin/readers/internal/format"
)

// An amount is a number with the unit of its column, such as 41.5 W.

// amountScratch is a converter's room for one column of amounts.
type amountScratch struct {
	texts   table.Texts
	bounds  []uint32
	scanned []number.Scientific
}

// fillAmounts is the fast path for a column that the file has. It lists the rows that it leaves in the misses.
func (c *converter) fillAmounts(column int, out *table.Numbers) {
	b := c.batch
	cells, ok := c.bareAmounts(column)
	if !ok {
		return
	}
	floats := out.Floats[:b.Len]
	point := c.marks.Columns[column].Byte()
	done, _ := simd.Decimals(floats, &cells, point)
	c.misses = c.misses[:0]
	for row := range floats {
		if row < done && !math.IsNaN(floats[row]) {
			continue
		}
		start, end := cells.Span(row)
		var ok bool
		floats[row], ok = number.Long(cells.Data, start, end, point)
		if !ok || start == end {
			c.misses = append(c.misses, int32(row))
		}
	}
}

// fillElapsed is fillAmounts for the time column.
func (c *converter) fillElapsed(column int) {
	cells, ok := c.bareAmounts(column)
	if !ok {
		return
	}
	scanned := table.Resize(c.amounts.scanned, c.batch.Len)
	c.amounts.scanned = scanned
	point := c.marks.Columns[column].Byte()
	for row := simd.Scan(scanned, &cells, point); row < len(scanned); row++ {
		start, end := cells.Span(row)
		scanned[row] = number.Scan(cells.Data, start, end, point)
	}
	c.misses = c.misses[:0]
	for row := range scanned {
		ticks, isExact, ok := scanned[row].Fixed(c.schema.Axis.Scale)
		c.batch.Times[row] = ticks
		if !ok || !isExact {
			c.misses = append(c.misses, int32(row))
		}
	}
}

// bareAmounts returns a column's numbers without their unit. If it cannot, it lists all rows as misses.
func (c *converter) bareAmounts(column int) (simd.Cells, bool) {
	b := c.batch
	// Only a block of text has the margins that the kernels need.
	if c.declaresKinds || c.schema.Nulls.MayBeAmount {
		c.misses = format.MissAll(b.Len, c.misses[:0])
		return simd.Cells{}, false
	}
	texts := &c.amounts.texts
	c.misses = b.block.Texts(c.fileColumn(column), texts, c.misses[:0])
	for _, row := range c.misses {
		texts.Spans[row] = table.Span{}
	}
	return c.amounts.numbersBeside(c.schema.Columns[column].Unit), true
}

// numbersBeside returns the texts without a unit. Those that lack it are empty.
func (s *amountScratch) numbersBeside(unit string) simd.Cells {
	data := s.texts.Base
	s.bounds = table.Resize(s.bounds, 2*len(s.texts.Spans))
	nowhere := uint32(len(data) / 2) // It is clear of both margins.
	for row, span := range s.texts.Spans {
		bare := table.Span{Start: nowhere, End: nowhere}
		if start, end, ok := number.SpanBesideUnit(data[span.Start:span.End], unit); ok {
			bare = table.Span{Start: span.Start + uint32(start), End: span.Start + uint32(end)}
		}
		s.bounds[2*row] = bare.Start - 1
		s.bounds[2*row+1] = bare.End
	}
	return simd.Cells{Data: data, Bounds: s.bounds, Stride: 2}
}

var (
	doubtedUnit = &cellFault{topic: table.MixedUnits}
	lateUnit    = &cellFault{topic: table.LateUnit}
)

// withoutUnit returns a cell as a number, if it has its column's unit, and else as it is.
// The fault is that of a number with another unit, or with none.
func (c *converter) withoutUnit(cell table.Cell, column int) (table.Cell, *cellFault) {
	unit := c.schema.Columns[column].Unit
	if unit == "" {
		return cell, nil
	}
	text := bytes.TrimSpace(cell.Text)
	if bare, found := number.WithoutUnit(text, unit); found {
		return table.Cell{Kind: table.Untyped, Text: bare}, nil
	}
	isNumber := number.EvidenceOf(text) != number.NoNumber && !infer.IsUnitless(text)
	switch {
	case !isNumber && !isAmount(text):
		return cell, nil
	case c.schema.IsNamed[column] || slices.Contains(c.testedAsNumbers, column):
		const problem = "is not in %s like the cells before it, and no unit is converted; " +
			"to keep every row, compute on other columns, or first rewrite this one in one unit"
		return cell, &cellFault{problem: fmt.Sprintf(problem, fault.Quote(unit))}
	}
	return cell, doubtedUnit
}

func isAmount(text []byte) bool {
	_, _, found := number.CutUnit(text)
	return found
}

// columnsTestedAsNumbers lists those that a test names and cannot compare as text instead.
func (t *Table) columnsTestedAsNumbers() []int {
	var columns []int
	for _, test := range slices.Concat(t.tests, t.KeepTests) {
		if test.NeedsNumbers {
			columns = append(columns, test.Column)
		}
	}
	return columns
}
