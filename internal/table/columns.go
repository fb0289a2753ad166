package table

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unsafe"

	"tsthin/internal/number"
)

// Resize returns a slice of length n, reusing the memory of s if it is large enough. The contents are undefined.
func Resize[S ~[]E, E any](s S, n int) S { return slices.Grow(s[:0], n)[:n] }

// Reuse empties a scratch buffer. It drops a buffer that a very long row has enlarged, since no budget counts that memory.
func Reuse(buffer []byte) []byte {
	const largest = 4 << 20
	if cap(buffer) > largest {
		return nil
	}
	return buffer[:0]
}

// BytesOf returns the memory of some items as bytes, without copying it.
func BytesOf[T int16 | int32 | int64 | float64 | Span | StoredRow | Summary](items []T) []byte {
	var item T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), len(items)*int(unsafe.Sizeof(item)))
}

// Numbers is a column of numbers, laid out for tight loops. A null is a NaN with a special payload; see number.Null.
type Numbers struct {
	Floats    []float64
	Residuals []int16 // the rounding errors of integers beyond 2^53; empty while all are zero
	HasNull   bool    // if false, there is no null; if true, there may be one
}

// Reset makes room for n numbers.
func (c *Numbers) Reset(n int) {
	c.Floats = Resize(c.Floats, n)
	c.Residuals = c.Residuals[:0]
	c.HasNull = false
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
	c.Floats[i] = n.Float
	c.HasNull = c.HasNull || number.IsNull(n.Float)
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
	c.extend()
	c.Set(len(c.Floats)-1, n)
}

// extend appends a zero.
func (c *Numbers) extend() {
	c.Floats = append(c.Floats, 0)
	if len(c.Residuals) > 0 {
		c.Residuals = append(c.Residuals, 0)
	}
}

// AppendFrom appends another column's numbers from lo up to hi.
func (c *Numbers) AppendFrom(from *Numbers, lo, hi int) {
	if len(c.Residuals) == 0 && len(from.Residuals) == 0 {
		c.Floats = append(c.Floats, from.Floats[lo:hi]...)
		c.HasNull = c.HasNull || from.HasNull
		return
	}
	for i := lo; i < hi; i++ {
		c.Push(from.At(i))
	}
}

// Slice returns a view of the numbers from lo up to hi.
func (c *Numbers) Slice(lo, hi int) Numbers {
	if len(c.Residuals) == 0 {
		return Numbers{Floats: c.Floats[lo:hi], HasNull: c.HasNull}
	}
	return Numbers{Floats: c.Floats[lo:hi], Residuals: c.Residuals[lo:hi], HasNull: c.HasNull}
}

// IndexOfMin returns the index of the first occurrence of the least number. The caller has found that number's float.
func (c Numbers) IndexOfMin(float float64) int { return c.locate(float, -1) }

// IndexOfMax is IndexOfMin for the greatest number.
func (c Numbers) IndexOfMax(float float64) int { return c.locate(float, 1) }

// locate looks among the numbers with a given float for the least (direction -1) or the greatest (direction 1), and returns
// the index of its first occurrence. Only integers beyond 2^53 can share a float and still differ.
func (c Numbers) locate(float float64, direction int16) int {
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
		for _, float := range c.Floats {
			if number.IsNull(float) {
				count--
			}
		}
	}
	return count
}

// Span is a range of bytes. In Texts, the zero Span is null.
type Span struct{ Start, End uint32 }

// Texts is a column of text. Each text is a span of one of two buffers. Most lie in Base, the buffer that they were read
// into, and so need no copy. The texts that are stored with Set lie in extra, which the column owns.
type Texts struct {
	Spans []Span
	Base  []byte // not owned
	extra []byte // addressed as if it followed Base
	// IsDictionary says that rows share the texts in Base, and that its bytes never change. Later batches may have the same
	// Base. Each text in it has a start of its own, which is a multiple of DictionaryAlignment and is not zero.
	IsDictionary bool
	// AreIntegers says that the texts were spelled from integers, so that none needs checking.
	AreIntegers bool
}

// DictionaryAlignment lets the start of a text in a dictionary serve as an index into a small table.
const DictionaryAlignment = 8

// PadDictionary appends zeros to a dictionary's Base, up to where its next text may start. It adds at least one,
// so that an empty text has a start of its own, and no text starts at zero like a null.
func PadDictionary(base []byte) []byte {
	var zeros [DictionaryAlignment]byte
	return append(base, zeros[len(base)%DictionaryAlignment:]...)
}

// Reset makes room for n texts within base.
func (c *Texts) Reset(n int, base []byte) {
	c.Spans = Resize(c.Spans, n)
	c.Base = base
	c.IsDictionary = false
	c.AreIntegers = false
	c.extra = append(c.extra[:0], 0) // This placeholder keeps an empty text from ending at zero, like a null.
}

// At returns the i-th text, which is empty for a null.
func (c *Texts) At(i int) []byte { return c.bytesAt(c.Spans[i]) }

func (c *Texts) bytesAt(span Span) []byte {
	base := uint32(len(c.Base))
	if span.End <= base {
		return c.Base[span.Start:span.End]
	}
	return c.extra[span.Start-base : span.End-base]
}

// Size returns the combined length of both buffers. No span ends beyond it.
func (c *Texts) Size() int { return len(c.Base) + len(c.extra) }

// IsNull tells a null from an empty text.
func (c *Texts) IsNull(i int) bool { return c.Spans[i].End == 0 }

// Set stores a copy of text as the i-th.
func (c *Texts) Set(i int, text []byte) {
	start := uint32(len(c.Base) + len(c.extra))
	c.extra = append(c.extra, text...)
	c.Spans[i] = Span{Start: start, End: start + uint32(len(text))}
}

// Room returns the column's own buffer, so that the caller can append one text to it and pass the result to SetAppended.
// That avoids the copy that Set makes.
func (c *Texts) Room() []byte { return c.extra }

// SetAppended stores what was appended to Room as the i-th text.
func (c *Texts) SetAppended(i int, room []byte) {
	c.Spans[i] = Span{Start: uint32(len(c.Base) + len(c.extra)), End: uint32(len(c.Base) + len(room))}
	c.extra = room
}

// Buffer returns the buffer that starts at offset zero: Base, unless that is empty.
// A span that ends within it can index it directly. Any other text has to be read with At.
func (c *Texts) Buffer() []byte {
	if len(c.Base) == 0 {
		return c.extra
	}
	return c.Base
}

// Push appends a copy of text, or a null.
func (c *Texts) Push(text []byte, null bool) {
	c.Spans = append(c.Spans, Span{})
	if !null {
		c.Set(len(c.Spans)-1, text)
	}
}

// Slice returns a view of the texts from lo up to hi.
func (c *Texts) Slice(lo, hi int) Texts {
	return Texts{Spans: c.Spans[lo:hi], Base: c.Base, extra: c.extra}
}

// wordSize is the most bytes of a text that can be handled as one uint64.
const wordSize = 8

// firstBytes shifts out all but the first size bytes of a word. size is from 1 to wordSize.
func firstBytes(word uint64, size uint32) uint64 { return word << ((64 - 8*size) & 63) }

// SkipNumerals returns the first row from lo on whose text is empty,
// or has a byte that is no digit, minus, point, slash or colon.
func (c *Texts) SkipNumerals(lo int) int {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	base := c.Base
	for i, span := range c.Spans[lo:] {
		if size := span.End - span.Start; size-1 < wordSize && int(span.Start)+wordSize <= len(base) {
			// Adding sets a byte's high bit if it is above the range, and subtracting if it is below.
			word := binary.LittleEndian.Uint64(base[span.Start:])
			outside := ((word + ones*(0x7f-':')) | (word - ones*'-')) & highBits
			if firstBytes(outside, size) == 0 {
				continue
			}
		}
		if !isNumerals(c.bytesAt(span)) {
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

// MarkChanges sets changed[i] where the text of row lo+i may differ from that of the row before. lo is at least 1.
func (c *Texts) MarkChanges(changed []bool, lo int) {
	before := c.Spans[lo-1]
	for i, span := range c.Spans[lo : lo+len(changed)] {
		if !changed[i] && span != before {
			changed[i] = !c.areSame(before, span)
		}
		before = span
	}
}

// areSame reports whether two spans hold the same text. It is false if they are empty, since one might be a null.
func (c *Texts) areSame(a, b Span) bool {
	size := a.End - a.Start
	if size == 0 || size != b.End-b.Start {
		return false
	}
	if size > wordSize || int(max(a.Start, b.Start))+wordSize > len(c.Base) {
		return bytes.Equal(c.bytesAt(a), c.bytesAt(b))
	}
	difference := binary.LittleEndian.Uint64(c.Base[a.Start:]) ^ binary.LittleEndian.Uint64(c.Base[b.Start:])
	return firstBytes(difference, size) == 0
}

// ShareFrom appends the texts from lo up to hi of another column with the same Base. It copies only those that lie outside Base.
func (c *Texts) ShareFrom(other *Texts, lo, hi int) {
	start := len(c.Spans)
	c.Spans = append(c.Spans, other.Spans[lo:hi]...)
	if other.Size() <= len(other.Base)+1 {
		return // Its extra buffer has only the placeholder byte from Reset.
	}
	for i, span := range c.Spans[start:] {
		if int(span.End) > len(c.Base) {
			c.Set(start+i, other.At(lo+i))
		}
	}
}
