package text

import (
	"bytes"
	"math"

	"tsthin/internal/number"
	"tsthin/internal/simd"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// Column is the cells of one column within a block.
type Column struct {
	simd.Cells
	Len    int
	Escape byte // what starts an escape within quotes; zero if the block has none
	JSON   bool // an empty string is not null

	spare *[]uint32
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

// peeled returns the cells without their quotes and padding, if the first has any.
func (c *Column) peeled() *simd.Cells {
	if start, end := c.Span(0); start == end || c.Data[start] != '"' && c.Data[start] != ' ' {
		return &c.Cells
	}
	bounds := table.Resize(*c.spare, 2*c.Len)
	for i := range c.Len {
		start, end := c.Span(i)
		start, end, _ = peel(c.Data, start, end)
		bounds[2*i], bounds[2*i+1] = uint32(start-1), uint32(end)
	}
	*c.spare = bounds
	return &simd.Cells{Data: c.Data, Bounds: bounds, Stride: 2}
}

// decimals leaves to convert the cells that the kernel does not take.
func (c *Column) decimals(mark number.Mark, out []float64, misses []int32, convert func(i int) bool) []int32 {
	if c.Len == 0 {
		return misses
	}
	done, declined := simd.Decimals(out[:c.Len], c.peeled(), mark.Byte())
	first := done
	if declined {
		first = 0
	}
	for i := first; i < c.Len; i++ {
		if (i >= done || math.IsNaN(out[i])) && !convert(i) {
			misses = append(misses, int32(i))
		}
	}
	return misses
}

// ShortNumbers converts the plain numbers of up to 15 digits.
func (c *Column) ShortNumbers(mark number.Mark, out []float64, misses []int32) []int32 {
	return c.decimals(mark, out, misses, func(i int) (ok bool) {
		start, end := c.Span(i)
		out[i], ok = number.Short(c.Data, start, end, mark.Byte())
		return ok && end-start <= number.ShortDigits
	})
}

// Numbers converts the plain numbers and the empty cells.
func (c *Column) Numbers(mark number.Mark, out *table.Numbers, misses []int32) []int32 {
	return c.decimals(mark, out.Floats, misses, func(i int) bool { return c.number(i, mark, out) })
}

func (c *Column) number(i int, mark number.Mark, out *table.Numbers) (ok bool) {
	start, end := c.Span(i)
	if c.Data[start] <= '"' || c.Data[end-1] == ' ' {
		start, end, _ = peel(c.Data, start, end)
	}
	switch {
	case start == end:
		out.Floats[i], out.HasNull, ok = number.Null(), true, true
	case end-start <= 16 || end-start == 17 && c.Data[start] == '-':
		out.Floats[i], ok = number.Short(c.Data, start, end, mark.Byte())
	default:
		out.Floats[i], ok = number.Long(c.Data, start, end, mark.Byte())
	}
	if ok || mark.IsComma() {
		return ok
	}
	n, ok := number.Parse(c.Data[start:end])
	out.Set(i, n)
	return ok
}

// Instants converts the date-times that have one meaning.
func (c *Column) Instants(clock *timestamp.Clock, out []int64, misses []int32) []int32 {
	out = out[:c.Len]
	// Where the date changes every few rows, teaching costs more than it saves, so it is tried ever less often.
	for i, untaught := 0, 1; i < len(out); untaught *= 2 {
		from := i
		if i = clock.RecallRun(out, i, &c.Cells); i-from >= 8 {
			untaught = 1
		}
		for end := min(i+untaught, len(out)); i < end; i++ {
			var ok bool
			if out[i], ok = c.instant(clock, i, i == end-1); !ok {
				misses = append(misses, int32(i))
			}
		}
	}
	return misses
}

func (c *Column) instant(clock *timestamp.Clock, i int, teach bool) (int64, bool) {
	from, to := c.Span(i)
	start, end := from, to
	if c.Data[start] <= '"' || c.Data[end-1] == ' ' {
		start, end, _ = peel(c.Data, start, end)
	}
	instant, ok := clock.Recall(c.Data, start, end)
	if !ok {
		instant, repeat, err := clock.Instant(c.Data[start:end])
		return instant, err == nil && repeat == 0
	}
	if teach {
		clock.Teach(c.Data[from:to], start-from, end-from)
	}
	return instant, true
}

// Ticks converts the numeric times that need no rounding.
func (c *Column) Ticks(mark number.Mark, scale int, out []int64, misses []int32) []int32 {
	point := mark.Byte()
	for i := range out[:c.Len] {
		start, end := c.Span(i)
		ticks, ok := number.ShortFixed(c.Data, start, end, point, scale)
		if !ok {
			start, end, _ = peel(c.Data, start, end)
			if ticks, ok, _ = number.Fixed(c.Data[start:end], scale); !ok || mark.IsComma() {
				misses = append(misses, int32(i))
			}
		}
		out[i] = ticks
	}
	return misses
}

// Texts points out at the cells that need no more than peeling.
func (c *Column) Texts(out *table.Texts, misses []int32) []int32 {
	data, bounds, stride, trim := c.Data, c.Bounds, c.Stride, c.Trim
	out.Reset(c.Len, data)
	spans := out.Spans
	for i, at := 0, 0; i < len(spans); i, at = i+1, at+stride {
		start, end := int(bounds[at])+1, int(bounds[at+1])-trim
		if start < end && data[start] > '"' && data[end-1] > ' ' {
			spans[i] = table.Span{Start: uint32(start), End: uint32(end)}
			continue
		}
		start, end, quoted := peel(data, start, end)
		switch {
		case start == end && (!quoted || !c.JSON):
			start, end = 0, 0
		case data[start] <= '"' || data[end-1] <= ' ' || c.Escape != 0 && bytes.IndexByte(data[start:end], c.Escape) >= 0:
			misses = append(misses, int32(i))
		}
		spans[i] = table.Span{Start: uint32(start), End: uint32(end)}
	}
	return misses
}
