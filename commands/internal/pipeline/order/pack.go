package order

import (
	"encoding/binary"
	"math"
	"slices"

	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/windowing/series"
)

// A sorted row is stored under its time and the number of its part. It starts with a head of fixed size:
//
//   - a tag, which holds the row's line, the code of its key, and whether it has residuals;
//   - the float of each number.
//
// The tail follows, and is often empty:
//
//   - the residual of each number, if the tag says so;
//   - each column of the key, if the key has no code;
//   - each text;
//   - the record, if it is wanted.

// tag is the first eight bytes of a stored row. Bits 0 to 15 hold the key's code, bit 16 is hasResiduals,
// and the higher bits hold the line.
type tag uint64

const (
	tagSize      = 8
	floatSize    = 8
	residualSize = 2

	hasResiduals tag = 1 << 16
	lineShift        = 17
)

func (t tag) code() series.Code { return series.Code(t) }

func (t tag) line() int64 { return int64(t >> lineShift) }

func headSize(numbers int) int { return tagSize + floatSize*numbers }

// packer turns batches into segments. One goroutine at a time uses it.
type packer struct {
	options *SortOptions
	encoder series.Encoder
	builder spill.Builder

	rows       []int32       // the batch's rows that are to be packed
	sourceRows []int32       // for each of those: the source's row
	codes      []series.Code // for each of those: the code of its key
	floats     [][]float64   // the batch's numbers, by column
	earliest   []int64       // by code: the least time that this packer has met
}

// pack sorts the rows of some runs into a segment, and also returns the span of their times. There must be at least one row.
func (p *packer) pack(b *table.Batch, runs []table.Run) (*spill.Segment, table.Range) {
	p.listRows(b, runs)
	hasInlineKeys := !p.encodeKeys(b)
	dropsRecords := p.options.OnlyFirstRecords && !hasInlineKeys
	if dropsRecords {
		p.noteEarliestTimes(b.Times)
	}
	var flags tag
	p.floats = p.floats[:0]
	for c := range b.Numbers {
		p.floats = append(p.floats, b.Numbers[c].Floats)
		if len(b.Numbers[c].Residuals) > 0 {
			flags = hasResiduals
		}
	}
	hasCellsInTail := flags == hasResiduals || hasInlineKeys || len(b.Texts) > 0

	span := table.NoTimes
	for n, i := range p.rows {
		t := b.Times[i]
		code := p.codes[n]
		sourceRow := int(p.sourceRows[n])
		place := b.Source.Place(sourceRow)
		packed := p.appendHead(p.builder.Begin(), tag(place.Line)<<lineShift|flags|tag(code), i)
		if hasCellsInTail {
			packed = appendTailCells(packed, b, int(i), flags, hasInlineKeys)
		}
		if !dropsRecords || t == p.earliest[code] {
			packed = b.Source.AppendRecord(packed, sourceRow)
		}
		// Parts are numbered in input order, so the minor key leaves rows with equal times in that order.
		p.builder.End(spill.Key{Major: t, Minor: uint32(place.Part)}, packed)
		span = span.Union(table.Range{From: t, Last: t})
	}
	return p.builder.Segment(), span
}

func (p *packer) listRows(b *table.Batch, runs []table.Run) {
	rows := p.rows[:0]
	p.sourceRows = p.sourceRows[:0]
	for _, run := range runs {
		for i := run.From; i < run.To; i++ {
			rows = append(rows, i)
		}
		p.sourceRows = append(p.sourceRows, b.Index[run.From:run.To]...)
	}
	p.rows = rows
}

// encodeKeys fills codes. It returns false if the keys could not be encoded, and so have to be stored in the rows.
func (p *packer) encodeKeys(b *table.Batch) bool {
	p.codes = table.Resize(p.codes, len(p.rows))
	clear(p.codes)
	return len(b.Keys) == 0 || p.encoder.Encode(p.codes, b.Keys, p.sourceRows)
}

// noteEarliestTimes brings earliest up to date with the rows. Only a row at its series' earliest time
// can be the first of that series once the rows are sorted, so only such a row needs its record.
func (p *packer) noteEarliestTimes(times []int64) {
	if missing := int(slices.Max(p.codes)) + 1 - len(p.earliest); missing > 0 {
		p.earliest = append(p.earliest, slices.Repeat([]int64{math.MaxInt64}, missing)...)
	}
	for n, i := range p.rows {
		earliest := &p.earliest[p.codes[n]]
		*earliest = min(*earliest, times[i])
	}
}

func (p *packer) appendHead(dst []byte, rowTag tag, row int32) []byte {
	dst = binary.LittleEndian.AppendUint64(dst, uint64(rowTag))
	for _, column := range p.floats {
		dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(column[row]))
	}
	return dst
}

// appendTailCells appends all of the i-th row's tail but its record.
func appendTailCells(dst []byte, b *table.Batch, i int, flags tag, withKeys bool) []byte {
	if flags&hasResiduals != 0 {
		for c := range b.Numbers {
			dst = binary.LittleEndian.AppendUint16(dst, uint16(b.Numbers[c].At(i).Residual))
		}
	}
	if withKeys {
		for c := range b.Keys {
			dst = b.Keys[c].AppendPacked(dst, int(b.Index[i]))
		}
	}
	for c := range b.Texts {
		dst = b.Texts[c].AppendPacked(dst, i)
	}
	return dst
}
