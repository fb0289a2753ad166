package text

import (
	"bytes"
	"math"

	"tsthin/internal/number"
	"tsthin/internal/simd"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// Column is a view of the cells of one column within a Block.
// Its methods convert them into out, and append the rows that they cannot convert to misses.
type Column struct {
	simd.Cells
	Len    int
	Escape byte // the byte that starts an escape within quotes; zero if the block has no escapes
	JSON   bool // the cells are JSON values, so "" is an empty string rather than a null
	Padded bool // any cell is likely to have blanks before it, as in aligned columns

	roundsTimes bool     // see format.Request.RoundsTimes
	scratch     *scratch // shared by all columns of the block
}

// scratch holds the intermediate results of converting a column. The next conversion overwrites them.
type scratch struct {
	peeled  []uint32 // the bounds of the cells without their quotes and padding
	scanned []number.Scientific
}

// IsBare is a quick test that a cell with these first and last bytes has no quotes or padding.
// It also fails for a few cells that have none, such as those that start with an exclamation mark.
func IsBare(first, last byte) bool { return first > '"' && last > ' ' }

// mayNeedPeeling is a quick test. If it is false, peel would leave the cell as it is.
func mayNeedPeeling(data []byte, start, end int) bool {
	return data[start] <= '"' || data[end-1] == ' '
}

// peel drops the spaces around a cell, and then its quotes.
func peel(data []byte, start, end int) (from, to int, quoted bool) {
	for start < end && data[start] == ' ' {
		start++
	}
	for start < end && data[end-1] == ' ' {
		end--
	}
	if end-start >= 2 && data[start] == '"' && data[end-1] == '"' {
		return start + 1, end - 1, true
	}
	return start, end, false
}

// peeled returns the cells without their quotes and padding. To save time, it judges by the first cell: if that has neither
// and the column is not Padded, it returns all cells unchanged.
func (c *Column) peeled() *simd.Cells {
	start, end := c.Span(0)
	startsBare := start == end || c.Data[start] != '"' && c.Data[start] != ' '
	if startsBare && !c.Padded {
		return &c.Cells
	}
	bounds := table.Resize(c.scratch.peeled, 2*c.Len)
	for i := range c.Len {
		start, end := c.Span(i)
		start, end, _ = peel(c.Data, start, end)
		bounds[2*i], bounds[2*i+1] = uint32(start-1), uint32(end)
	}
	c.scratch.peeled = bounds
	return &simd.Cells{Data: c.Data, Bounds: bounds, Stride: 2}
}

// ShortNumbers converts the plain numbers of up to 15 digits.
func (c *Column) ShortNumbers(mark number.Mark, out []float64, misses []int32) []int32 {
	if c.Len == 0 {
		return misses
	}
	out = out[:c.Len]
	done, declined := simd.Decimals(out, c.peeled(), mark.Byte())
	// The loop takes the cells that the kernel has not reached, and those for which it gave no number.
	first := done
	if declined || simd.Contains(out[:done], number.Null()) {
		first = 0
	}
	for i := first; i < len(out); i++ {
		if i < done && !math.IsNaN(out[i]) {
			continue
		}
		start, end := c.Span(i)
		var ok bool
		out[i], ok = number.Short(c.Data, start, end, mark.Byte())
		if !ok || end-start > number.ShortDigits {
			misses = append(misses, int32(i))
		}
	}
	return misses
}

// Numbers converts the plain numbers and the empty cells.
func (c *Column) Numbers(mark number.Mark, out *table.Numbers, misses []int32) []int32 {
	if c.Len == 0 {
		return misses
	}
	floats := out.Floats[:c.Len]
	cells := c.peeled()
	point := mark.Byte()
	if !startsShort(floats, cells, point) {
		return c.longNumbers(cells, mark, out, misses)
	}
	done, declined := simd.Decimals(floats, cells, point)
	out.HasNull = out.HasNull || simd.Contains(floats[:done], number.Null())
	// The loop takes the cells that the kernel has not reached, and those that it has declined.
	first := done
	if declined {
		first = 0
	}
	for i := first; i < len(floats); i++ {
		if i < done && !simd.IsDeclined(floats[i]) {
			continue
		}
		start, end := cells.Span(i)
		var ok bool
		floats[i], ok = number.Long(cells.Data, start, end, point)
		if !ok && !c.convertNumber(i, mark, out) {
			misses = append(misses, int32(i))
		}
	}
	return misses
}

// longNumbers is Numbers for a column whose cells mostly have many digits or an exponent.
func (c *Column) longNumbers(cells *simd.Cells, mark number.Mark, out *table.Numbers, misses []int32) []int32 {
	floats := out.Floats[:c.Len]
	for i, scanned := range c.scan(cells, mark.Byte()) {
		var ok bool
		floats[i], ok = scanned.Float()
		if !ok && !c.convertNumber(i, mark, out) {
			misses = append(misses, int32(i))
		}
	}
	return misses
}

// scan splits each cell into its digits and its exponent. The result lies in the scratch.
func (c *Column) scan(cells *simd.Cells, point byte) []number.Scientific {
	scanned := table.Resize(c.scratch.scanned, c.Len)
	c.scratch.scanned = scanned
	for i := simd.Scan(scanned, cells, point); i < len(scanned); i++ {
		start, end := cells.Span(i)
		scanned[i] = number.Scan(cells.Data, start, end, point)
	}
	return scanned
}

// startsShort reports whether simd.Decimals takes at least half of the first cells. It overwrites the start of out.
func startsShort(out []float64, cells *simd.Cells, point byte) bool {
	const sampleSize = 8
	done, _ := simd.Decimals(out[:min(sampleSize, len(out))], cells, point)
	declined := 0
	for _, value := range out[:done] {
		if simd.IsDeclined(value) {
			declined++
		}
	}
	return 2*declined <= done
}

// convertNumber takes a cell that the fast paths have declined, and reports whether it is empty or a number.
func (c *Column) convertNumber(i int, mark number.Mark, out *table.Numbers) bool {
	start, end := c.Span(i)
	if mayNeedPeeling(c.Data, start, end) {
		start, end, _ = peel(c.Data, start, end)
		if value, ok := number.Long(c.Data, start, end, mark.Byte()); ok {
			out.Floats[i] = value
			return true
		}
	}
	if start == end {
		out.Floats[i] = number.Null()
		out.HasNull = true
		return true
	}
	// number.Parse knows only the decimal point.
	if mark.IsComma() {
		return false
	}
	n, ok := number.Parse(c.Data[start:end])
	out.Set(i, n)
	return ok
}

// Instants converts the date-times that are unambiguous.
//
// Instants alternates between the kernel and converting cells one by one. The last of those cells is taught to the kernel,
// which then converts the following cells for as long as they have the same date. Where the date changes every few rows,
// teaching costs more than it saves. So after each short run of the kernel, twice as many cells are converted one by one.
func (c *Column) Instants(clock *timestamp.Clock, out []int64, misses []int32) []int32 {
	const worthwhileRun = 8
	out = out[:c.Len]
	oneByOne := 1
	for runStart := 0; runStart < len(out); {
		runEnd := clock.RecallRun(out, runStart, &c.Cells)
		runEnd = c.looseRun(clock, out, runEnd)
		if runEnd-runStart >= worthwhileRun {
			oneByOne = 1
		}
		end := min(runEnd+oneByOne, len(out))
		for i := runEnd; i < end; i++ {
			instant, ok := c.instant(clock, i, i == end-1)
			out[i] = instant
			if !ok {
				misses = append(misses, int32(i))
			}
		}
		runStart = end
		oneByOne *= 2
	}
	return misses
}

// looseRun is Clock.RecallRun for the cells that only a loose template matches, such as spans and times with zone names.
func (c *Column) looseRun(clock *timestamp.Clock, out []int64, from int) int {
	for i := from; i < len(out); i++ {
		start, end := c.Span(i)
		if mayNeedPeeling(c.Data, start, end) {
			start, end, _ = peel(c.Data, start, end)
		}
		instant, ok := clock.RecallLoosely(c.Data[start:end])
		if !ok {
			return i
		}
		out[i] = instant
	}
	return len(out)
}

// instant converts one cell. With teach, the kernel learns the cell's pattern, its quotes and padding included.
func (c *Column) instant(clock *timestamp.Clock, i int, teach bool) (int64, bool) {
	rawStart, rawEnd := c.Span(i)
	start, end := rawStart, rawEnd
	if mayNeedPeeling(c.Data, start, end) {
		start, end, _ = peel(c.Data, start, end)
	}
	instant, ok := clock.Recall(c.Data, start, end)
	if !ok {
		parsed, repeat, err := clock.Instant(c.Data[start:end])
		return parsed, err == nil && repeat == 0
	}
	if teach {
		clock.Teach(c.Data[rawStart:rawEnd], start-rawStart, end-rawStart)
	}
	return instant, true
}

// Ticks converts the numeric times. A time that needs rounding is a miss, unless the request allows rounding.
func (c *Column) Ticks(mark number.Mark, scale int, out []int64, misses []int32) []int32 {
	if c.Len == 0 {
		return misses
	}
	for i, scanned := range c.scan(c.peeled(), mark.Byte()) {
		ticks, isExact, ok := scanned.Fixed(scale)
		// number.Fixed knows only the decimal point.
		if !ok && !mark.IsComma() {
			start, end := c.Span(i)
			start, end, _ = peel(c.Data, start, end)
			var err error
			ticks, isExact, err = number.Fixed(c.Data[start:end], scale)
			ok = err == nil
		}
		out[i] = ticks
		if !ok || !isExact && !c.roundsTimes {
			misses = append(misses, int32(i))
		}
	}
	return misses
}

// Texts points the spans of out at the peeled cells, within the block's Data.
// A cell that needs more than peeling, such as unescaping, is a miss.
func (c *Column) Texts(out *table.Texts, misses []int32) []int32 {
	out.Reset(c.Len, c.Data)
	// This is Span with its fields in locals, which stay in registers while the loop writes to memory.
	data := c.Data
	bounds := c.Bounds
	stride := c.Stride
	trim := c.Trim
	spans := out.Spans
	for i := range spans {
		firstBound := i * stride
		start, end := int(bounds[firstBound])+1, int(bounds[firstBound+1])-trim
		if start < end && IsBare(data[start], data[end-1]) {
			spans[i] = table.Span{Start: uint32(start), End: uint32(end)}
			continue
		}
		start, end, quoted := peel(data, start, end)
		isNull := start == end && (!quoted || !c.JSON)
		if isNull {
			spans[i] = table.Span{}
			continue
		}
		spans[i] = table.Span{Start: uint32(start), End: uint32(end)}
		if !IsBare(data[start], data[end-1]) || c.hasEscape(data[start:end]) {
			misses = append(misses, int32(i))
		}
	}
	return misses
}

func (c *Column) hasEscape(cell []byte) bool {
	return c.Escape != 0 && bytes.IndexByte(cell, c.Escape) >= 0
}
