package text

import (
	"bytes"

	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// Column is the cells of one column within a block. Cell i lies after
// Bounds[i*Stride] and ends Trim bytes before Bounds[i*Stride+1].
type Column struct {
	Data   []byte
	Bounds []uint32
	Stride int
	Trim   int
	Len    int
	Escape byte // what starts an escape within quotes; zero if the block has none
	JSON   bool // an empty string is not null
}

// Span returns where the i-th cell lies.
func (c *Column) Span(i int) (start, end int) {
	pair := c.Bounds[i*c.Stride : i*c.Stride+2]
	return int(pair[0]) + 1, int(pair[1]) - c.Trim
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

// Numbers converts the plain numbers and the empty cells.
func (c *Column) Numbers(mark number.Mark, out *table.Numbers, misses []int32) []int32 {
	near, point, from := out.Near[:c.Len], mark.Byte(), len(misses)
	misses = number.ShortColumn(near, c.Data, c.Bounds, c.Stride, c.Trim, point, misses)
	left := misses[:from]
	for _, i := range misses[from:] {
		start, end := c.Span(int(i))
		if start, end, _ = peel(c.Data, start, end); start == end {
			near[i], out.HasNull = number.Null(), true
		} else if value, ok := number.Short(c.Data, start, end, point); ok {
			near[i] = value
		} else if n, ok := number.Parse(c.Data[start:end]); ok && mark != number.Comma {
			out.Set(int(i), n)
		} else {
			left = append(left, i)
		}
	}
	return left
}

// Instants converts the date-times that have one meaning.
func (c *Column) Instants(clock *timestamp.Clock, out []int64, misses []int32) []int32 {
	data := c.Data
	for i := range out[:c.Len] {
		start, end := c.Span(i)
		if b := data[start]; b <= '"' || data[end-1] == ' ' {
			start, end, _ = peel(data, start, end)
		}
		instant, ok := clock.Recall(data, start, end)
		if !ok {
			var repeat int64
			var err error
			if instant, repeat, err = clock.Instant(data[start:end]); err != nil || repeat != 0 {
				misses = append(misses, int32(i))
			}
		}
		out[i] = instant
	}
	return misses
}

// Ticks converts the numeric times that need no rounding.
func (c *Column) Ticks(mark number.Mark, scale int, out []int64, misses []int32) []int32 {
	point := mark.Byte()
	for i := range out[:c.Len] {
		start, end := c.Span(i)
		ticks, ok := number.ShortFixed(c.Data, start, end, point, scale)
		if !ok {
			start, end, _ = peel(c.Data, start, end)
			if ticks, ok, _ = number.Fixed(c.Data[start:end], scale); !ok || mark == number.Comma {
				misses = append(misses, int32(i))
			}
		}
		out[i] = ticks
	}
	return misses
}

// Texts points out at the cells that need no more than peeling.
func (c *Column) Texts(out *table.Texts, misses []int32) []int32 {
	data := c.Data
	out.Reset(c.Len, data)
	for i := range out.Spans {
		start, end := c.Span(i)
		if start < end && data[start] > '"' && data[end-1] > ' ' {
			out.Spans[i] = table.Span{Start: uint32(start), End: uint32(end)}
			continue
		}
		start, end, quoted := peel(data, start, end)
		switch {
		case start == end && (!quoted || !c.JSON):
			start, end = 0, 0
		case data[start] <= '"' || data[end-1] <= ' ' || c.Escape != 0 && bytes.IndexByte(data[start:end], c.Escape) >= 0:
			misses = append(misses, int32(i))
		}
		out.Spans[i] = table.Span{Start: uint32(start), End: uint32(end)}
	}
	return misses
}
