package order

import (
	"encoding/binary"
	"math"

	"tsthin/internal/number"
	"tsthin/internal/spill"
	"tsthin/internal/table"
)

// unpacked holds stored rows that have been put into columns again. pack.go describes how they are stored.
// It points into the spill.Records that it came from, and is valid only as long as those are.
// It is its own table.Source, and must not be copied.
type unpacked struct {
	table.Rows
	keys []table.Texts

	stored        *spill.Records
	first         int // the index in stored of the first row
	firstPosition int64
	tags          []tag
	heads         []uint32     // where each row starts in the stored data
	records       []table.Span // in the stored data
}

// unpack replaces the rows by the stored ones from lo up to hi, and returns their size. They get consecutive positions.
func (u *unpacked) unpack(sorted *Sorted, stored *spill.Records, lo, hi int, firstPosition int64) (bytes int64) {
	u.Len = hi - lo
	u.Source = u
	u.stored = stored
	u.first = lo
	u.firstPosition = firstPosition
	bytes = u.locateRows(headSize(sorted.Numbers))

	u.Numbers = table.Resize(u.Numbers, sorted.Numbers)
	for c := range u.Numbers {
		u.unpackFloats(c)
	}
	u.keys = table.Resize(u.keys, sorted.Keys)
	for c := range u.keys {
		u.decodeKeys(&u.keys[c], &sorted.dictionaries[c])
	}
	u.Texts = table.Resize(u.Texts, sorted.Texts)
	for c := range u.Texts {
		u.Texts[c].Reset(u.Len, stored.Data())
	}
	for i, rowTag := range u.tags {
		hasInlineKeys := rowTag.code() == 0 && len(u.keys) > 0
		if rowTag&hasResiduals != 0 || hasInlineKeys || len(u.Texts) > 0 {
			u.unpackTailCells(i)
		}
	}
	return bytes
}

// locateRows fills the times, the tags and the heads. It sets each record to the row's whole tail,
// which unpackTailCells corrects if the tail has cells.
func (u *unpacked) locateRows(headSize int) (bytes int64) {
	u.Times = table.Resize(u.Times, u.Len)
	u.Index = table.Resize(u.Index, u.Len)
	u.tags = table.Resize(u.tags, u.Len)
	u.heads = table.Resize(u.heads, u.Len)
	u.records = table.Resize(u.records, u.Len)
	data := u.stored.Data()
	for i := range u.Len {
		key, span := u.stored.Locate(u.first + i)
		u.Times[i] = key.Major
		u.Index[i] = int32(i)
		u.tags[i] = tag(binary.LittleEndian.Uint64(data[span.Start:]))
		u.heads[i] = span.Start
		u.records[i] = table.Span{Start: span.Start + uint32(headSize), End: span.End}
		bytes += int64(span.End - span.Start)
	}
	return bytes
}

func (u *unpacked) unpackFloats(column int) {
	numbers := &u.Numbers[column]
	numbers.Reset(u.Len)
	if u.Len == 0 {
		return
	}
	data := u.stored.Data()[headSize(column):] // This skips the tag and the floats of the earlier columns.
	floats := numbers.Floats[:len(u.heads)]
	for i, head := range u.heads {
		floats[i] = math.Float64frombits(binary.LittleEndian.Uint64(data[head:]))
		if number.IsNull(floats[i]) {
			numbers.HasNull = true
		}
	}
}

// decodeKeys fills a key column from the rows' codes. A row without a code gets a null, until unpackTailCells reads its key.
func (u *unpacked) decodeKeys(keys, dictionary *table.Texts) {
	keys.Reset(u.Len, dictionary.Base)
	keys.IsDictionary = true
	for i, rowTag := range u.tags {
		keys.Spans[i] = dictionary.Spans[rowTag.code()]
	}
}

// unpackTailCells reads the cells in the i-th row's tail, and moves the start of its record past them.
func (u *unpacked) unpackTailCells(i int) {
	record := &u.records[i]
	tail := u.stored.Data()[record.Start:record.End]
	if u.tags[i]&hasResiduals != 0 {
		for c := range u.Numbers {
			residual := int16(binary.LittleEndian.Uint16(tail))
			u.Numbers[c].Set(i, number.Number{Float: u.Numbers[c].Floats[i], Residual: residual})
			tail = tail[residualSize:]
		}
	}
	if u.tags[i].code() == 0 {
		for c := range u.keys {
			text, isNull, rest := table.CutText(tail)
			if !isNull {
				u.keys[c].Set(i, text)
			}
			u.keys[c].IsDictionary = false
			tail = rest
		}
	}
	record.Start = record.End - uint32(len(tail))
	for c := range u.Texts {
		record.Start = u.Texts[c].SetPacked(i, record.Start)
	}
}

// Position implements table.Source.
func (u *unpacked) Position(row int) int64 { return u.firstPosition + int64(row) }

// Place implements table.Source.
func (u *unpacked) Place(row int) table.Place {
	key, _ := u.stored.Locate(u.first + row)
	return table.Place{Part: int32(key.Minor), Line: u.tags[row].line()}
}

// AppendRecord implements table.Source.
func (u *unpacked) AppendRecord(dst []byte, row int) []byte {
	record := u.records[row]
	return append(dst, u.stored.Data()[record.Start:record.End]...)
}

// Err implements table.Source.
func (u *unpacked) Err() error { return nil }
