package parquet

import (
	"encoding/binary"
	"math"
	"time"

	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/internal/number"
	"tsthin/internal/parquetrow"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/readers/internal/format"
)

// The methods in this file convert a whole column of a block at once. If they cannot convert some value, they report
// all rows as misses, and the caller then reads each row through Cell.

// pageSlice is a block's part of the page of a flat column.
type pageSlice struct {
	*page
	leaf                 *leaf
	firstEntry           int
	firstValue, endValue int
}

// slice returns the block's part of a column's page. It returns false if the column is a list or a map.
func (b *block) slice(column int) (pageSlice, bool) {
	c := b.schema.columns[column]
	if !c.node.IsFlat() {
		return pageSlice{}, false
	}
	p := b.pages[c.firstLeaf]
	firstEntry := int(b.firstRow - p.firstRow)
	return pageSlice{
		page:       p,
		leaf:       p.chunk.leaf,
		firstEntry: firstEntry,
		firstValue: p.valueIndex(firstEntry),
		endValue:   p.valueIndex(firstEntry + b.Len()),
	}, true
}

func (s pageSlice) valueCount() int            { return s.endValue - s.firstValue }
func (s pageSlice) plainValues() []byte        { return s.plain[s.firstValue*s.width : s.endValue*s.width] }
func (s pageSlice) dictionaryIndexes() []int32 { return s.indexes[s.firstValue:s.endValue] }

// toFloats converts the values, and puts them at the front of out without gaps for nulls. It reports whether all were converted.
func (s pageSlice) toFloats(out []float64) bool {
	if s.dictionary == nil {
		return s.leaf.toFloats(out[:s.valueCount()], s.plainValues())
	}
	distinct, ok := s.dictionary.floats.get(s.dictionary, s.leaf.toFloats)
	lookUp(out, distinct, s.dictionaryIndexes())
	return ok
}

// toTimes fills out with the values times a factor. It returns false if there is a null, or a product outside the range.
func (s pageSlice) toTimes(out []int64, factor int64, within table.Range) bool {
	if s.valueCount() < len(out) {
		return false
	}
	convert := func(out []int64, plain []byte) bool { return s.leaf.toMultiples(out, plain, factor, within) }
	if s.dictionary == nil {
		return convert(out[:s.valueCount()], s.plainValues())
	}
	distinct, ok := s.dictionary.times.get(s.dictionary, convert)
	lookUp(out, distinct, s.dictionaryIndexes())
	return ok
}

// lookUp puts the value of each index at the front of out.
func lookUp[T float64 | int64 | table.Span](out, distinct []T, indexes []int32) {
	// This is unrolled, as it sees every value of a column.
	for len(indexes) >= 4 && len(out) >= 4 {
		out[0] = distinct[indexes[0]]
		out[1] = distinct[indexes[1]]
		out[2] = distinct[indexes[2]]
		out[3] = distinct[indexes[3]]
		out = out[4:]
		indexes = indexes[4:]
	}
	for i, index := range indexes {
		out[i] = distinct[index]
	}
}

// insertNulls moves the values from the front of out to their rows, and puts null in the other rows.
// It works backwards, and stops once the remaining values are in their rows already.
func insertNulls[T float64 | table.Span](s pageSlice, out []T, null T) {
	const minRowsPerNull = 12 // With nulls rarer than this, it pays to copy the values between two nulls in one go.
	switch nulls := len(out) - s.valueCount(); {
	case nulls == 0:
	case nulls*minRowsPerNull < len(out):
		insertFewNulls(s, out, null)
	default:
		insertManyNulls(s, out, null)
	}
}

// insertManyNulls moves the values one at a time.
func insertManyNulls[T float64 | table.Span](s pageSlice, out []T, null T) {
	unmoved := s.valueCount()
	definitions := s.definitions[s.firstEntry:][:len(out)]
	present := s.leaf.MaxDefinition
	for row := len(out) - 1; row >= unmoved; row-- {
		if definitions[row] == present {
			unmoved--
			out[row] = out[unmoved]
		} else {
			out[row] = null
		}
	}
}

// insertFewNulls moves all values between two nulls with one copy.
func insertFewNulls[T float64 | table.Span](s pageSlice, out []T, null T) {
	unmoved := s.valueCount()
	for end := len(out); unmoved < end; {
		nullRow := s.lastNull(s.firstEntry+end) - s.firstEntry
		run := out[nullRow+1 : end]
		unmoved -= len(run)
		copy(run, out[unmoved:])
		out[nullRow] = null
		end = nullRow
	}
}

func (b *block) Numbers(column int, _ number.Mark, out *table.Numbers, misses []int32) []int32 {
	s, isFlat := b.slice(column)
	if !isFlat || !s.toFloats(out.Floats) {
		return format.MissAll(b.Len(), misses)
	}
	insertNulls(s, out.Floats, number.Null())
	out.HasNull = s.valueCount() < len(out.Floats)
	return misses
}

func (b *block) ShortNumbers(column int, _ number.Mark, out []float64, misses []int32) []int32 {
	s, isFlat := b.slice(column)
	if !isFlat || !s.toFloats(out) {
		return format.MissAll(b.Len(), misses)
	}
	insertNulls(s, out, number.Null())
	// A stored float converts exactly. But two integers or decimals with many digits could become the same float.
	limit := math.Inf(1)
	if s.leaf.Class != parquetrow.Float {
		limit = math.Pow10(number.ShortDigits - 1 - s.leaf.Scale)
	}
	for row, value := range out {
		isShort := math.Abs(value) <= limit // This is false for NaN, and so for a null.
		if !isShort {
			misses = append(misses, int32(row))
		}
	}
	return misses
}

// readableYears is the range of instants that a date-time may have, in nanoseconds.
var readableYears = table.Range{
	From: timestamp.DayNumber(timestamp.FirstYear, 1, 1) * int64(24*time.Hour),
	Last: timestamp.DayNumber(timestamp.LastYear+1, 1, 1)*int64(24*time.Hour) - 1,
}

func (b *block) Instants(column int, clock *timestamp.Clock, out []int64, misses []int32) []int32 {
	s, isFlat := b.slice(column)
	if !isFlat || s.leaf.kind() != table.TimeColumn {
		return format.MissAll(b.Len(), misses)
	}
	needsClock := !s.leaf.UTC && (clock.Zone != nil || clock.NeedOffset)
	if needsClock || !s.toTimes(out, int64(s.leaf.Unit), readableYears) {
		return format.MissAll(b.Len(), misses)
	}
	return misses
}

func (b *block) Ticks(column int, _ number.Mark, scale int, out []int64, misses []int32) []int32 {
	s, isFlat := b.slice(column)
	fitsScale := isFlat && s.leaf.kind() == table.NumberColumn && s.leaf.Scale <= scale
	if !fitsScale || !s.toTimes(out, number.Pow10(scale-s.leaf.Scale), table.AllTime) {
		return format.MissAll(b.Len(), misses)
	}
	return misses
}

// Texts copies no text if the page or its dictionary already holds it. The spans of out then point into that buffer.
func (b *block) Texts(column int, out *table.Texts, misses []int32) []int32 {
	s, isFlat := b.slice(column)
	switch {
	case isFlat && s.dictionary != nil:
		text, spans := s.dictionary.texts(s.leaf)
		out.Reset(b.Len(), text)
		out.IsDictionary = true
		lookUp(out.Spans, spans, s.dictionaryIndexes())
	case isFlat && s.leaf.Width == 0 && s.leaf.Class == parquetrow.Text:
		out.Reset(b.Len(), s.plain)
		for i := s.firstValue; i < s.endValue; i++ {
			out.Spans[i-s.firstValue] = table.Span{Start: s.offsets[i] + lengthSize, End: s.offsets[i+1]}
		}
	case isFlat && s.leaf.Width > 0:
		out.Reset(b.Len(), nil)
		s.spell(out)
	default:
		out.Reset(b.Len(), nil)
		return format.MissAll(b.Len(), misses)
	}
	insertNulls(s, out.Spans, table.Span{})
	out.AreIntegers = s.leaf.Class == parquetrow.Signed || s.leaf.Class == parquetrow.Unsigned
	return misses
}

// spell writes fixed-width values as text, and puts them at the front of out without gaps for nulls.
func (s pageSlice) spell(out *table.Texts) {
	plain := s.plainValues()
	isDouble := s.leaf.physicalType == pq.Double
	for i := range s.valueCount() {
		value := plain[i*s.width:][:s.width]
		text := out.Room()
		if isDouble {
			text = number.AppendFloat(text, math.Float64frombits(binary.LittleEndian.Uint64(value)), 64)
		} else {
			text, _ = s.leaf.appendText(text, value)
		}
		out.SetAppended(i, text)
	}
}
