package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"sync"

	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/rle"
	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/internal/table"
)

// values are PLAIN values, whatever encoding they came in. A boolean takes a byte.
type values struct {
	plain   []byte
	count   int
	width   int
	offsets []uint32 // where the width varies: each value's start, and the end

	converted []byte
	integers  []int64
}

var errTooFew = errors.New("it is damaged: it holds fewer values than it says")

func (v *values) at(i int) []byte {
	if v.width == 0 {
		return v.plain[v.offsets[i]:v.offsets[i+1]]
	}
	return v.plain[i*v.width : (i+1)*v.width]
}

// decode may keep using data.
func (v *values) decode(l *leaf, how pq.Encoding, data []byte, count int) (err error) {
	switch {
	case count == 0:
		return v.index(l, nil, 0)
	case l.stored == pq.Boolean && (how == pq.Plain || how == pq.RLE):
		err = v.spreadBits(how, data, count)
	case how == pq.Plain:
		return v.index(l, data, count)
	case how == pq.DeltaBinaryPacked && (l.stored == pq.Int32 || l.stored == pq.Int64):
		err = v.undoDeltas(data, l.Width)
	case how == pq.ByteStreamSplit && l.Width > 0:
		v.converted, err = new(bytestreamsplit.Encoding).DecodeFixedLenByteArray(v.converted[:0], data, l.Width)
	case how == pq.DeltaByteArray && l.stored == pq.FixedLenByteArray:
		v.converted, err = new(delta.ByteArrayEncoding).DecodeFixedLenByteArray(v.converted[:0], data, l.Width)
	case how == pq.DeltaByteArray && l.Width == 0:
		err = v.addLengths(new(delta.ByteArrayEncoding), data)
	case how == pq.DeltaLengthByteArray && l.Width == 0:
		err = v.addLengths(new(delta.LengthByteArrayEncoding), data)
	default:
		err = fmt.Errorf("the encoding %v is not supported for %v", how, l.stored)
	}
	if err != nil {
		return err
	}
	return v.index(l, v.converted, count)
}

func (v *values) index(l *leaf, plain []byte, count int) error {
	if v.plain, v.count, v.width = plain, count, l.Width; len(plain) < count*max(l.Width, 1) {
		return errTooFew
	}
	if l.Width > 0 {
		return nil
	}
	v.offsets = table.Resize(v.offsets, count+1)
	at := 0
	for i := range count {
		v.offsets[i] = uint32(at)
		if at += 4 + int(binary.LittleEndian.Uint32(plain[at:])); at > len(plain) {
			return errTooFew
		}
	}
	v.offsets[count] = uint32(at)
	return nil
}

func (v *values) spreadBits(how pq.Encoding, packed []byte, count int) (err error) {
	if how == pq.RLE {
		if packed, err = (&rle.Encoding{BitWidth: 1}).DecodeBoolean(nil, packed); err != nil {
			return err
		}
	}
	v.converted = table.Resize(v.converted, min(count, 8*len(packed)))
	for i := range v.converted {
		v.converted[i] = packed[i/8] >> (i % 8) & 1
	}
	return nil
}

// undoDeltas goes through 64 bits for INT32 too, whose deltas may need 33.
func (v *values) undoDeltas(data []byte, width int) (err error) {
	v.integers, err = new(delta.BinaryPackedEncoding).DecodeInt64(v.integers[:0], data)
	v.converted = table.Resize(v.converted, len(v.integers)*width+8)
	for i, integer := range v.integers {
		binary.LittleEndian.PutUint64(v.converted[i*width:], uint64(integer))
	}
	v.converted = v.converted[:len(v.integers)*width]
	return err
}

func (v *values) addLengths(how encoding.Encoding, data []byte) error {
	joined, offsets, err := how.DecodeByteArray(nil, data, v.offsets[:0])
	v.converted = v.converted[:0]
	for i := 1; i < len(offsets) && err == nil; i++ {
		v.converted = binary.LittleEndian.AppendUint32(v.converted, offsets[i]-offsets[i-1])
		v.converted = append(v.converted, joined[offsets[i-1]:offsets[i]]...)
	}
	return err
}

// dictionary is a chunk's distinct values, each converted at most once.
type dictionary struct {
	values
	floats   converted[float64]
	integers converted[int64]
	spelled  struct {
		once  sync.Once
		text  []byte
		spans []table.Span
	}
}

type converted[T float64 | int64] struct {
	once   sync.Once
	values []T
	ok     bool
}

func (c *converted[T]) get(d *dictionary, convert func(out []T, plain []byte) bool) ([]T, bool) {
	c.once.Do(func() {
		c.values = make([]T, d.count)
		c.ok = convert(c.values, d.plain)
	})
	return c.values, c.ok
}

func (d *dictionary) texts(l *leaf) ([]byte, []table.Span) {
	s := &d.spelled
	s.once.Do(func() {
		s.text, s.spans = []byte{0}, make([]table.Span, d.count)
		for i := range s.spans {
			start := uint32(len(s.text))
			s.text, _ = l.appendText(s.text, l.Value(d.at(i)))
			s.spans[i] = table.Span{Start: start, End: uint32(len(s.text))}
		}
		s.text = append(s.text, make([]byte, 16)...) // Short texts are read a word at a time.
	})
	return s.text, s.spans
}
