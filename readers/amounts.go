package readers

import (
	"bytes"
	"encoding/binary"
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
	floats  []float64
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
	c.misses = c.misses[:0]
	point := c.marks.Columns[column].Byte()
	if c.amounts.fillShortTicks(c.batch.Times, &cells, point, c.schema.Axis.Scale) {
		return
	}
	scanned := table.Resize(c.amounts.scanned, c.batch.Len)
	c.amounts.scanned = scanned
	for row := simd.Scan(scanned, &cells, point); row < len(scanned); row++ {
		start, end := cells.Span(row)
		scanned[row] = number.Scan(cells.Data, start, end, point)
	}
	for row := range scanned {
		ticks, isExact, ok := scanned[row].Fixed(c.schema.Axis.Scale)
		c.batch.Times[row] = ticks
		if !ok || !isExact {
			c.misses = append(c.misses, int32(row))
		}
	}
}

// fillShortTicks is false unless all cells are short decimals with up to six places. Their floats tell them apart,
// so they can go through the quicker kernel.
func (s *amountScratch) fillShortTicks(times []int64, cells *simd.Cells, point byte, scale int) bool {
	s.floats = table.Resize(s.floats, len(times))
	done, isDeclined := simd.Decimals(s.floats, cells, point)
	if isDeclined || done == 0 {
		return false
	}
	for row := done; row < len(times); row++ {
		start, end := cells.Span(row)
		value, ok := number.Short(cells.Data, start, end, point)
		if !ok || end-start > number.ShortDigits {
			return false
		}
		s.floats[row] = value
	}
	places := min(scale, 6)
	power := math.Pow10(places)
	ticksPerStep := number.Pow10(scale - places)
	limit := min(math.Pow10(number.ShortDigits), float64(math.MaxInt64/2/ticksPerStep))
	for row, value := range s.floats {
		const noFraction = 0x1.8p52 // A sum with this is rounded to a whole number, far quicker than by math.Round.
		steps := value*power + noFraction - noFraction
		if steps/power != value || steps >= limit || steps <= -limit {
			return false
		}
		times[row] = int64(steps) * ticksPerStep
	}
	return true
}

// bareAmounts returns a column's numbers without their unit. If it cannot, it lists all rows as misses.
func (c *converter) bareAmounts(column int) (simd.Cells, bool) {
	b := c.batch
	// Only a block of text has the margins that the kernels need.
	if c.declaresKinds || c.schema.Nulls.MayBeAmount {
		c.misses = format.MissAll(b.Len, c.misses[:0])
		return simd.Cells{}, false
	}
	unit := c.schema.Columns[column].Unit
	if cells, isRaw := c.rawCells(column); isRaw && trimUnit(&cells, b.Len, unit) {
		return cells, true
	}
	texts := &c.amounts.texts
	c.misses = b.block.Texts(c.fileColumn(column), texts, c.misses[:0])
	for _, row := range c.misses {
		texts.Spans[row] = table.Span{}
	}
	return c.amounts.numbersBeside(unit), true
}

// trimUnit takes a short unit off the cells. It is false unless they all end as the first one does, and have no padding.
func trimUnit(cells *simd.Cells, count int, unit string) bool {
	if count == 0 {
		return false
	}
	data := cells.Data
	start, end := cells.Span(0)
	from, to, ok := number.SpanBesideUnit(data[start:max(start, end)], unit)
	size := end - start - to
	if !ok || from > 0 || size > 8 {
		return false
	}
	shift := uint(64-8*size) % 64
	ending := binary.LittleEndian.Uint64(data[end-8:end]) >> shift
	bounds := cells.Bounds
	stride := cells.Stride
	trim := cells.Trim
	for row := range count {
		start = int(bounds[row*stride]) + 1
		end = int(bounds[row*stride+1]) - trim
		if end-start <= size || data[start] <= ' ' || binary.LittleEndian.Uint64(data[end-8:end])>>shift != ending {
			return false
		}
	}
	cells.Trim += size
	return true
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
			"compute on other columns, or first rewrite this one in one unit"
		return cell, &cellFault{problem: fmt.Sprintf(problem, fault.Quote(unit)), hasAdvice: true}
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
