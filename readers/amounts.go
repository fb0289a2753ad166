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

// An amount is a number with the unit of its column, such as 41.5 W. The fast paths in this file leave the unit out of each
// cell's bounds, and then read what remains as a plain number.

// amountScratch holds a converter's buffers for converting one column of amounts.
type amountScratch struct {
	texts   table.Texts
	bounds  []uint32
	floats  []float64
	scanned []number.Scientific
}

// fillAmounts is the fast path for a column of amounts, which the block's file must have.
// It lists the rows that it cannot convert in c.misses.
func (c *converter) fillAmounts(column int, out *table.Numbers) {
	b := c.batch
	cells, ok := c.cellsWithoutUnit(column)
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

// convertTimeAmounts is the fast path for a numeric time with a unit, such as 1.5 ms.
// It lists the rows that it cannot convert in c.misses.
func (c *converter) convertTimeAmounts(column int) {
	cells, ok := c.cellsWithoutUnit(column)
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

// fillShortTicks converts cells to ticks by way of floats, whose kernel is quicker than the exact one. A short decimal can
// be recovered exactly from its float, so nothing is lost.
// It returns false unless every cell is a short decimal with at most six places. The contents of times are then undefined.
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
	// A step is one in the last decimal place that is read: with six places, 1.5 is 1,500,000 steps.
	places := min(scale, 6)
	power := math.Pow10(places)
	ticksPerStep := number.Pow10(scale - places)
	limit := min(math.Pow10(number.ShortDigits), float64(math.MaxInt64/2/ticksPerStep))
	for row, value := range s.floats {
		// Floats this large have no fraction. So adding and subtracting one rounds a number, far quicker than math.Round.
		const noFraction = 0x1.8p52
		steps := value*power + noFraction - noFraction
		if steps/power != value || steps >= limit || steps <= -limit {
			return false
		}
		times[row] = int64(steps) * ticksPerStep
	}
	return true
}

// cellsWithoutUnit returns the cells of a column without their unit.
// If the fast path does not apply, it lists all rows in c.misses and returns false.
func (c *converter) cellsWithoutUnit(column int) (simd.Cells, bool) {
	b := c.batch
	// The kernels read a little beyond each cell, and only a block of text has margins for that.
	// A token of --null that looks like an amount must not be read as one.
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
	return c.amounts.cutUnitFromTexts(unit), true
}

// trimUnit leaves a suffix such as " W" out of all cells at once, by raising cells.Trim. It returns false and changes
// nothing unless the suffix has at most eight bytes, every cell ends in it, and no cell starts with padding.
func trimUnit(cells *simd.Cells, count int, unit string) bool {
	if count == 0 {
		return false
	}
	data := cells.Data
	start, end := cells.Span(0)
	numberStart, numberEnd, ok := number.SpanBesideUnit(data[start:max(start, end)], unit)
	suffixSize := end - start - numberEnd
	if !ok || numberStart > 0 || suffixSize > 8 {
		return false
	}
	// Each suffix is compared as one integer: the last eight bytes of its cell, with the bytes before the suffix shifted out.
	shift := uint(64-8*suffixSize) % 64
	suffix := binary.LittleEndian.Uint64(data[end-8:end]) >> shift
	bounds := cells.Bounds
	stride := cells.Stride
	trim := cells.Trim
	for row := range count {
		start = int(bounds[row*stride]) + 1
		end = int(bounds[row*stride+1]) - trim
		if end-start <= suffixSize || data[start] <= ' ' || binary.LittleEndian.Uint64(data[end-8:end])>>shift != suffix {
			return false
		}
	}
	cells.Trim += suffixSize
	return true
}

// cutUnitFromTexts returns s.texts as cells without the unit. A text that lacks the unit gives an empty cell.
func (s *amountScratch) cutUnitFromTexts(unit string) simd.Cells {
	data := s.texts.Base
	s.bounds = table.Resize(s.bounds, 2*len(s.texts.Spans))
	middle := uint32(len(data) / 2) // Empty cells are put here, so that a kernel can read on both sides of them.
	for row, span := range s.texts.Spans {
		bare := table.Span{Start: middle, End: middle}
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

// withoutUnit takes the unit of a column off one of its cells. A cell that lacks the unit is returned unchanged, along with
// a fault if it is a number with another unit or with none.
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
	// The user has asked for this column as numbers, so it cannot become text.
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
