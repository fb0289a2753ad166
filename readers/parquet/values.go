package parquet

import (
	"encoding/binary"
	"fmt"

	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/rle"
	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/internal/parquetrow"
	"tsthin/internal/table"
)

const lengthSize = parquetrow.LengthSize

// values holds the values of a page or a dictionary in PLAIN encoding, however they were stored. A boolean takes a whole byte.
type values struct {
	plain   []byte
	count   int
	width   int      // zero if it varies
	offsets []uint32 // if the width varies: the start of each value, and then the end of the last

	transcoded []byte  // holds plain if the page had another encoding
	integers   []int64 // scratch for deltas
}

func (v *values) at(i int) []byte {
	if v.width == 0 {
		return v.plain[v.offsets[i]:v.offsets[i+1]]
	}
	return v.plain[i*v.width : (i+1)*v.width]
}

// decodeValues replaces the content of v with count values from data. v may point into data afterwards.
func (v *values) decodeValues(l *leaf, encoding pq.Encoding, data []byte, count int) error {
	isInteger := l.physicalType == pq.Int32 || l.physicalType == pq.Int64
	var err error
	switch {
	case count == 0:
		return v.setPlain(l, nil, 0)
	case l.physicalType == pq.Boolean && encoding == pq.Plain:
		v.unpackBooleans(data, count)
	case l.physicalType == pq.Boolean && encoding == pq.RLE:
		err = v.decodeBooleanRuns(data, count)
	case encoding == pq.Plain:
		return v.setPlain(l, data, count)
	case encoding == pq.DeltaBinaryPacked && isInteger:
		err = v.decodeDeltas(data, l.Width)
	case encoding == pq.ByteStreamSplit && l.Width > 0:
		v.transcoded, err = new(bytestreamsplit.Encoding).DecodeFixedLenByteArray(v.transcoded[:0], data, l.Width)
	case encoding == pq.DeltaByteArray && l.physicalType == pq.FixedLenByteArray:
		v.transcoded, err = new(delta.ByteArrayEncoding).DecodeFixedLenByteArray(v.transcoded[:0], data, l.Width)
	case encoding == pq.DeltaByteArray && l.Width == 0:
		err = v.decodeByteArrays(new(delta.ByteArrayEncoding), data)
	case encoding == pq.DeltaLengthByteArray && l.Width == 0:
		err = v.decodeByteArrays(new(delta.LengthByteArrayEncoding), data)
	default:
		err = fmt.Errorf("the encoding %v is not supported for %v", encoding, l.physicalType)
	}
	if err != nil {
		return err
	}
	return v.setPlain(l, v.transcoded, count)
}

// setPlain checks that plain holds count values, and finds where each starts.
func (v *values) setPlain(l *leaf, plain []byte, count int) error {
	v.plain = plain
	v.count = count
	v.width = l.Width
	if len(plain) < count*max(l.Width, 1) {
		return errTooFew
	}
	if l.Width > 0 {
		return nil
	}
	v.offsets = table.Resize(v.offsets, count+1)
	offset := 0
	for i := range count {
		v.offsets[i] = uint32(offset)
		offset += lengthSize + int(binary.LittleEndian.Uint32(plain[offset:]))
		if offset > len(plain) {
			return errTooFew
		}
	}
	v.offsets[count] = uint32(offset)
	return nil
}

func (v *values) unpackBooleans(bits []byte, count int) {
	v.transcoded = table.Resize(v.transcoded, min(count, 8*len(bits)))
	for i := range v.transcoded {
		v.transcoded[i] = bits[i/8] >> (i % 8) & 1
	}
}

func (v *values) decodeBooleanRuns(data []byte, count int) error {
	bits, err := (&rle.Encoding{BitWidth: 1}).DecodeBoolean(nil, data)
	if err != nil {
		return err
	}
	v.unpackBooleans(bits, count)
	return nil
}

// decodeDeltas goes through 64 bits for INT32 too. Some writers store deltas of 33 bits, which the INT32 decoder misreads.
func (v *values) decodeDeltas(data []byte, width int) error {
	integers, err := new(delta.BinaryPackedEncoding).DecodeInt64(v.integers[:0], data)
	if err != nil {
		return err
	}
	v.integers = integers
	// Each integer is stored as 8 bytes. If the width is 4, the next one overwrites its upper half.
	size := len(integers) * width
	plain := table.Resize(v.transcoded, size+8)
	for i, integer := range integers {
		binary.LittleEndian.PutUint64(plain[i*width:], uint64(integer))
	}
	v.transcoded = plain[:size]
	return nil
}

// decodeByteArrays puts each value after its length, as PLAIN does.
func (v *values) decodeByteArrays(decoder encoding.Encoding, data []byte) error {
	joined, offsets, err := decoder.DecodeByteArray(nil, data, v.offsets[:0])
	if err != nil {
		return err
	}
	v.transcoded = v.transcoded[:0]
	for i := 1; i < len(offsets); i++ {
		v.transcoded = parquetrow.AppendByteArray(v.transcoded, joined[offsets[i-1]:offsets[i]])
	}
	return nil
}
