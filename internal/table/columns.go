package table

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unsafe"

	"tsthin/internal/number"
)

// Resize returns s with length n. What it holds is undefined.
func Resize[S ~[]E, E any](s S, n int) S { return slices.Grow(s[:0], n)[:n] }

// BytesOf returns the memory of some items.
func BytesOf[T int16 | int32 | int64 | float64 | Span | StoredRow](items []T) []byte {
	var item T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), len(items)*int(unsafe.Sizeof(item)))
}

// Numbers is a column of numbers, laid out for tight loops.
type Numbers struct {
	Floats    []float64
	Residuals []int16 // empty while all are zero
	HasNull   bool    // false promises that there is none
}

// Reset makes room for n numbers.
func (c *Numbers) Reset(n int) {
	c.Floats, c.Residuals, c.HasNull = Resize(c.Floats, n), c.Residuals[:0], false
}

// At returns the i-th number.
func (c *Numbers) At(i int) number.Number {
	if len(c.Residuals) == 0 {
		return number.Number{Float: c.Floats[i]}
	}
	return number.Number{Float: c.Floats[i], Residual: c.Residuals[i]}
}

// Set stores the i-th number.
func (c *Numbers) Set(i int, n number.Number) {
	c.Floats[i], c.HasNull = n.Float, c.HasNull || number.IsNull(n.Float)
	if n.Residual != 0 && len(c.Residuals) == 0 {
		c.Residuals = Resize(c.Residuals, len(c.Floats))
		clear(c.Residuals)
	}
	if len(c.Residuals) > 0 {
		c.Residuals[i] = n.Residual
	}
}

// Push appends a number.
func (c *Numbers) Push(n number.Number) {
	if c.Floats = append(c.Floats, 0); len(c.Residuals) > 0 {
		c.Residuals = append(c.Residuals, 0)
	}
	c.Set(len(c.Floats)-1, n)
}

// Slice returns a view of the numbers from lo up to hi.
func (c *Numbers) Slice(lo, hi int) Numbers {
	if len(c.Residuals) == 0 {
		return Numbers{Floats: c.Floats[lo:hi], HasNull: c.HasNull}
	}
	return Numbers{c.Floats[lo:hi], c.Residuals[lo:hi], c.HasNull}
}

// Locate returns the earliest of the numbers with a given float that lies farthest in a direction, 1 or -1.
// Only integers past 2^53 can share a float and still differ.
func (c Numbers) Locate(float float64, direction int16) int {
	best := slices.Index(c.Floats, float)
	for i := best + 1; i < len(c.Residuals); i++ {
		if c.Floats[i] == float && direction*c.Residuals[i] > direction*c.Residuals[best] {
			best = i
		}
	}
	return best
}

// Points counts the numbers that are not null.
func (c *Numbers) Points() int {
	count := len(c.Floats)
	if c.HasNull {
		for _, near := range c.Floats {
			if number.IsNull(near) {
				count--
			}
		}
	}
	return count
}

// Span is a range of bytes. In Texts, the zero Span is null.
type Span struct{ Start, End uint32 }

// Texts is a column of text. Most of it stays in the buffer that it was read into.
type Texts struct {
	Spans []Span
	Base  []byte // not owned
	extra []byte // addressed as if it followed Base
}

// Reset makes room for n texts within base.
func (c *Texts) Reset(n int, base []byte) {
	c.Spans, c.Base, c.extra = Resize(c.Spans, n), base, append(c.extra[:0], 0)
}

// At returns the i-th text, which is empty for a null.
func (c *Texts) At(i int) []byte {
	span, base := c.Spans[i], uint32(len(c.Base))
	if span.End <= base {
		return c.Base[span.Start:span.End]
	}
	return c.extra[span.Start-base : span.End-base]
}

// Size returns the end of the last span that there can be.
func (c *Texts) Size() int { return len(c.Base) + len(c.extra) }

// IsNull tells a null from an empty text.
func (c *Texts) IsNull(i int) bool { return c.Spans[i].End == 0 }

// Set stores a copy of text as the i-th.
func (c *Texts) Set(i int, text []byte) {
	start := uint32(len(c.Base) + len(c.extra))
	c.extra = append(c.extra, text...)
	c.Spans[i] = Span{start, start + uint32(len(text))}
}

// Push appends a copy of text, or a null.
func (c *Texts) Push(text []byte, null bool) {
	if c.Spans = append(c.Spans, Span{}); !null {
		c.Set(len(c.Spans)-1, text)
	}
}

// Slice returns a view of the texts from lo up to hi.
func (c *Texts) Slice(lo, hi int) Texts { return Texts{c.Spans[lo:hi], c.Base, c.extra} }

// SkipNumerals returns the first row from lo on whose text is empty or has a byte that is no digit, minus, point, slash or colon.
func (c *Texts) SkipNumerals(lo int) int {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	base := c.Base
	for i, span := range c.Spans[lo:] {
		if size := span.End - span.Start; size-1 < 8 && int(span.Start)+8 <= len(base) {
			// Adding sets a byte's high bit if it is above the range, and subtracting if it is below.
			word := binary.LittleEndian.Uint64(base[span.Start:])
			if ((word+ones*(0x7f-':'))|(word-ones*'-'))&highBits<<((64-8*size)&63) == 0 {
				continue
			}
		}
		if !isNumerals(c.At(lo + i)) {
			return lo + i
		}
	}
	return len(c.Spans)
}

func isNumerals(text []byte) bool {
	for _, b := range text {
		if b < '-' || b > ':' {
			return false
		}
	}
	return len(text) > 0
}

// SkipEqual returns the first row from lo on that may differ from a text, or hi. It stops at every empty one.
func (c *Texts) SkipEqual(text []byte, lo, hi int) int {
	if len(text) == 0 {
		return lo
	}
	if len(text) > 8 || cap(text) < 8 {
		for lo < hi && bytes.Equal(c.At(lo), text) {
			lo++
		}
		return lo
	}
	mask, base := ^uint64(0)>>(64-8*len(text)), c.Base
	want := binary.LittleEndian.Uint64(text[:8]) & mask
	for i, span := range c.Spans[lo:hi] {
		if start := int(span.Start); int(span.End)-start != len(text) || start+8 > len(base) || binary.LittleEndian.Uint64(base[start:])&mask != want {
			return lo + i
		}
	}
	return hi
}
