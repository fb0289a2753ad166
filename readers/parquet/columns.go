package parquet

import (
	"encoding/binary"
	"math"
	"time"

	pq "github.com/parquet-go/parquet-go/format"
	"golang.org/x/sys/cpu"

	"tsthin/internal/number"
	"tsthin/internal/parquetrow"
	"tsthin/internal/simd"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/readers/internal/format"
)

// slice is a block's part of a flat column.
type slice struct {
	*page
	leaf       *leaf
	entry      int // of the block's first row
	first, end int // its values
}

func (b *block) slice(column int) (slice, bool) {
	c := b.speller.shape.columns[column]
	if !c.isFlat() {
		return slice{}, false
	}
	p := b.pages[c.first]
	entry := int(b.row - p.row)
	return slice{p, p.chunk.leaf, entry, p.valueIndex(entry), p.valueIndex(entry + b.Len())}, true
}

// fill converts the values to the front of out. It fails if convert declines any.
func fill[T float64 | int64](s slice, out []T, cache func(*dictionary) *converted[T], convert func(out []T, plain []byte) bool) bool {
	out = out[:s.end-s.first]
	if s.dictionary == nil {
		return convert(out, s.plain[s.first*s.width:s.end*s.width])
	}
	distinct, ok := cache(s.dictionary).get(s.dictionary, convert)
	lookUp(out, distinct, s.codes[s.first:s.end])
	return ok
}

func lookUp[T float64 | int64 | table.Span](out, distinct []T, codes []int32) {
	out = out[:len(codes)]
	for i, code := range codes {
		out[i] = distinct[code]
	}
}

// spread moves the values from the front of out to their rows, and reports whether there are nulls between them.
func spread[T float64 | int64 | table.Span](s slice, out []T, null T) bool {
	count := s.end - s.first
	hasNull := count < len(out)
	for row := len(out) - 1; count <= row; row-- {
		if s.definitions[s.entry+row] == s.leaf.Definition {
			count--
			out[row] = out[count]
		} else {
			out[row] = null
		}
	}
	return hasNull
}

// integerAt returns the i-th value of a leaf that stores integers, if it fits.
func (l *leaf) integerAt(plain []byte, i int) (int64, bool) {
	switch {
	case l.stored == pq.Int64:
		value := int64(binary.LittleEndian.Uint64(plain[8*i:]))
		return value, value >= 0 || l.Class != parquetrow.Unsigned
	case l.stored == pq.Int32 && l.Class == parquetrow.Unsigned:
		return int64(binary.LittleEndian.Uint32(plain[4*i:])), true
	case l.stored == pq.Int32:
		return int64(int32(binary.LittleEndian.Uint32(plain[4*i:]))), true
	case l.stored != pq.FixedLenByteArray || l.Class != parquetrow.Decimal:
		return 0, false
	}
	digits := plain[i*l.Width : (i+1)*l.Width]
	value := int64(int8(digits[0]))
	for _, b := range digits[1:] {
		if value<<8>>8 != value {
			return 0, false
		}
		value = value<<8 | int64(b)
	}
	return value, true
}

func (l *leaf) toFloats(out []float64, plain []byte) bool {
	switch {
	case l.stored == pq.Double && !cpu.IsBigEndian:
		copy(table.BytesOf(out), plain[:8*len(out)])
		// The NaN that stands for null must not come from a file.
		for i, clashes := 0, simd.Contains(out, number.Null()); clashes && i < len(out); i++ {
			if number.IsNull(out[i]) {
				out[i] = math.NaN()
			}
		}
	case l.Class == parquetrow.Float:
		for i := range out {
			if out[i] = floatOf(plain[i*l.Width : (i+1)*l.Width]); number.IsNull(out[i]) {
				out[i] = math.NaN()
			}
		}
	case l.kind() == table.NumberColumn && l.Scale <= timestamp.MaxScale:
		divisor := float64(number.Pow10(l.Scale))
		for i := range out {
			value, ok := l.integerAt(plain, i)
			if !ok || value > number.ExactFloats || value < -number.ExactFloats {
				return false
			}
			out[i] = float64(value) / divisor
		}
	default:
		return false
	}
	return true
}

// toMultiples multiplies integers by a factor. It declines results beyond the given range.
func (l *leaf) toMultiples(out []int64, plain []byte, factor int64, within table.Range) bool {
	least, span := within.From/factor, uint64(within.Last/factor-within.From/factor)
	if l.stored == pq.Int64 && l.Class != parquetrow.Unsigned && !cpu.IsBigEndian {
		copy(table.BytesOf(out), plain[:8*len(out)])
		for i, value := range out {
			if out[i] = value * factor; uint64(value-least) > span {
				return false
			}
		}
		return true
	}
	for i := range out {
		value, ok := l.integerAt(plain, i)
		if l.stored == pq.Int96 {
			day, nanos := julian(plain[12*i:])
			value, ok = day*int64(24*time.Hour)+nanos, max(day, -day) < 106_750 && uint64(nanos) < uint64(24*time.Hour)
		}
		if out[i] = value * factor; !ok || uint64(value-least) > span {
			return false
		}
	}
	return true
}

func (b *block) Numbers(column int, _ number.Mark, out *table.Numbers, misses []int32) []int32 {
	s, ok := b.slice(column)
	if !ok || !fill(s, out.Floats, func(d *dictionary) *converted[float64] { return &d.floats }, s.leaf.toFloats) {
		return format.MissAll(b.Len(), misses)
	}
	out.HasNull = spread(s, out.Floats, number.Null())
	return misses
}

func (b *block) ShortNumbers(column int, mark number.Mark, out []float64, misses []int32) []int32 {
	if all := b.Numbers(column, mark, &table.Numbers{Floats: out}, misses); len(all) > len(misses) {
		return all
	}
	limit := math.Inf(1)
	if s, _ := b.slice(column); s.leaf.Class != parquetrow.Float {
		limit = math.Pow10(number.ShortDigits - 1 - s.leaf.Scale)
	}
	for i, near := range out {
		if !(math.Abs(near) <= limit) {
			misses = append(misses, int32(i))
		}
	}
	return misses
}

var readableYears = table.Range{
	From: timestamp.DayNumber(timestamp.FirstYear, 1, 1) * int64(24*time.Hour),
	Last: timestamp.DayNumber(timestamp.LastYear+1, 1, 1)*int64(24*time.Hour) - 1,
}

func (b *block) Instants(column int, clock *timestamp.Clock, out []int64, misses []int32) []int32 {
	s, ok := b.slice(column)
	if !ok || s.leaf.kind() != table.TimeColumn || !s.leaf.UTC && (clock.Zone != nil || clock.NeedOffset) {
		return format.MissAll(b.Len(), misses)
	}
	return s.times(out, int64(s.leaf.Unit), readableYears, misses)
}

func (b *block) Ticks(column int, _ number.Mark, scale int, out []int64, misses []int32) []int32 {
	s, ok := b.slice(column)
	if !ok || s.leaf.kind() != table.NumberColumn || s.leaf.Scale > scale {
		return format.MissAll(b.Len(), misses)
	}
	return s.times(out, number.Pow10(scale-s.leaf.Scale), table.AllTime, misses)
}

func (s slice) times(out []int64, factor int64, within table.Range, misses []int32) []int32 {
	convert := func(out []int64, plain []byte) bool { return s.leaf.toMultiples(out, plain, factor, within) }
	if s.end-s.first < len(out) || !fill(s, out, func(d *dictionary) *converted[int64] { return &d.integers }, convert) {
		return format.MissAll(len(out), misses)
	}
	return misses
}

func (b *block) Texts(column int, out *table.Texts, misses []int32) []int32 {
	switch s, ok := b.slice(column); {
	case ok && s.dictionary != nil:
		text, spans := s.dictionary.texts(s.leaf)
		out.Reset(b.Len(), text)
		lookUp(out.Spans, spans, s.codes[s.first:s.end])
		spread(s, out.Spans, table.Span{})
	case ok && s.leaf.Width == 0 && s.leaf.Class == parquetrow.Text:
		out.Reset(b.Len(), s.plain)
		for i := s.first; i < s.end; i++ {
			out.Spans[i-s.first] = table.Span{Start: s.offsets[i] + 4, End: s.offsets[i+1]}
		}
		spread(s, out.Spans, table.Span{})
	default:
		out.Reset(b.Len(), nil)
		return format.MissAll(b.Len(), misses)
	}
	return misses
}
