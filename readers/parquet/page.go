package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/compress/brotli"
	"github.com/parquet-go/parquet-go/compress/gzip"
	"github.com/parquet-go/parquet-go/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/rle"
	pq "github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"tsthin/internal/table"
)

// page is whole rows of one leaf. The blocks that overlap it share it, and whichever needs it first decodes it.
type page struct {
	chunk    *chunk
	pieces   []*piece
	row, end int64
	holders  atomic.Int32

	mutex sync.Mutex
	ready atomic.Bool
	err   error
	*decoded
}

// decoded is a page's content.
type decoded struct {
	repetitions, definitions []byte
	rowStarts                []int32 // for lists: each row's first entry
	valuesBefore             []int32 // for each entry; empty if none is null
	codes                    []int32
	dictionary               *dictionary // set if the values are codes
	values

	body     []byte
	*scratch // only while it is decoded
}

type scratch struct{ stored, levels []byte }

var spareScratch sync.Pool

// newDecoded reuses the buffers of the same leaf, which are of the right kinds and sizes. Fresh memory costs as much as decoding into it.
func newDecoded(l *leaf) *decoded {
	d, ok := l.spare.Get().(*decoded)
	if !ok {
		d = new(decoded)
	}
	if d.scratch, ok = spareScratch.Get().(*scratch); !ok {
		d.scratch = new(scratch)
	}
	d.repetitions, d.definitions, d.rowStarts, d.valuesBefore = d.repetitions[:0], d.definitions[:0], d.rowStarts[:0], d.valuesBefore[:0]
	return d
}

func (d *decoded) dropScratch() {
	if d.scratch != nil {
		spareScratch.Put(d.scratch)
		d.scratch = nil
	}
}

func (d *decoded) recycle(l *leaf) {
	d.dropScratch()
	d.dictionary = nil
	l.spare.Put(d)
}

func (p *page) hold() *page {
	p.holders.Add(1)
	return p
}

func (p *page) release() {
	if p != nil && p.holders.Add(-1) == 0 && p.decoded != nil {
		p.recycle(p.chunk.leaf)
	}
}

// load decodes the page unless that is done. Without wait, it leaves a page that another goroutine is at.
func (p *page) load(wait bool) error {
	if p.ready.Load() {
		return p.err
	}
	if wait {
		p.mutex.Lock()
	} else if !p.mutex.TryLock() {
		return nil
	}
	defer p.mutex.Unlock()
	if !p.ready.Load() {
		p.decoded = newDecoded(p.chunk.leaf)
		if err := guarded(p.decode); err != nil {
			p.err = p.chunk.explain(err, p.row)
		}
		p.dropScratch()
		p.ready.Store(true)
	}
	return p.err
}

func (p *page) decode() error {
	l, present := p.chunk.leaf, 0
	var joined []byte
	for _, piece := range p.pieces {
		before := len(p.definitions)
		data, err := p.readLevels(p.chunk, piece)
		if err != nil {
			return err
		}
		count := piece.entries()
		if len(p.definitions) > before {
			count = bytes.Count(p.definitions[before:], []byte{l.Definition})
		}
		if err := p.readValues(piece, data, count); err != nil {
			return err
		}
		for i := 0; i < count && len(p.pieces) > 1; i++ {
			joined = append(joined, p.value(i)...)
		}
		present += count
	}
	if len(p.pieces) > 1 {
		p.dictionary = nil
		if err := p.index(l, joined, present); err != nil {
			return err
		}
	}
	return p.indexLevels(present)
}

func (p *page) indexLevels(present int) error {
	if highest := p.chunk.leaf.Definition; present < len(p.definitions) {
		p.valuesBefore = table.Resize(p.valuesBefore, len(p.definitions)+1)
		count := int32(0)
		for i, level := range p.definitions {
			if p.valuesBefore[i] = count; level == highest {
				count++
			} else if level > highest {
				return errors.New("its levels are damaged")
			}
		}
		p.valuesBefore[len(p.definitions)] = count
	}
	for i, level := range p.repetitions {
		if level == 0 {
			p.rowStarts = append(p.rowStarts, int32(i))
		}
	}
	p.rowStarts = append(p.rowStarts, int32(len(p.repetitions)))
	return nil
}

func (p *page) readValues(piece *piece, data []byte, count int) (err error) {
	encoding := piece.header.DataPageHeader.V.Encoding
	if piece.header.Type == pq.DataPageV2 {
		encoding = piece.header.DataPageHeaderV2.V.Encoding
	}
	p.dictionary = nil
	if count == 0 || !isCoded(encoding) {
		return p.values.decode(p.chunk.leaf, encoding, data, count)
	}
	if p.dictionary, err = p.chunk.loadDictionary(); err != nil {
		return err
	}
	if p.codes, err = new(rle.DictionaryEncoding).DecodeInt32(slices.Grow(p.codes[:0], count+8), data); err != nil {
		return err
	}
	if len(p.codes) < count {
		return errTooFew
	}
	if !areBelow(p.codes[:count], uint32(p.dictionary.count)) {
		return errors.New("it points past its dictionary")
	}
	return nil
}

func isCoded(encoding pq.Encoding) bool {
	return encoding == pq.RLEDictionary || encoding == pq.PlainDictionary //nolint:staticcheck // Files of version 1 have it.
}

func areBelow(codes []int32, limit uint32) bool {
	for ; len(codes) >= 4; codes = codes[4:] {
		if uint32(codes[0]) >= limit || uint32(codes[1]) >= limit || uint32(codes[2]) >= limit || uint32(codes[3]) >= limit {
			return false
		}
	}
	return !slices.ContainsFunc(codes, func(code int32) bool { return uint32(code) >= limit })
}

// value returns the i-th value that is not null, in PLAIN encoding.
func (d *decoded) value(i int) []byte {
	if d.dictionary != nil {
		return d.dictionary.at(int(d.codes[i]))
	}
	return d.at(i)
}

// valueIndex counts the values before an entry.
func (d *decoded) valueIndex(entry int) int {
	if len(d.valuesBefore) == 0 {
		return entry
	}
	return int(d.valuesBefore[entry])
}

// readLevels appends a piece's levels, and returns its encoded values.
func (d *decoded) readLevels(c *chunk, p *piece) (data []byte, err error) {
	v1, v2 := &p.header.DataPageHeader.V, &p.header.DataPageHeaderV2.V
	inFront, data, err := d.readBody(c, p, int(v2.RepetitionLevelsByteLength+v2.DefinitionLevelsByteLength))
	if err != nil {
		return nil, err
	}
	for _, kind := range []struct {
		levels   *[]byte
		highest  byte
		encoding pq.Encoding
		size     int32
	}{
		{&d.repetitions, c.leaf.Repetition, v1.RepetitionLevelEncoding, v2.RepetitionLevelsByteLength},
		{&d.definitions, c.leaf.Definition, v1.DefinitionLevelEncoding, v2.DefinitionLevelsByteLength},
	} {
		encoded := inFront[:kind.size]
		if inFront = inFront[kind.size:]; kind.highest == 0 {
			continue
		}
		if p.header.Type != pq.DataPageV2 {
			if kind.encoding != pq.RLE {
				return nil, fmt.Errorf("its levels have the obsolete encoding %v", kind.encoding)
			}
			end := 4 + int(binary.LittleEndian.Uint32(data))
			encoded, data = data[4:end], data[end:]
		}
		if kind.levels == &d.definitions && c.leaf.Repetition == 0 && isOneRun(encoded, kind.highest, p.entries()) {
			continue
		}
		if d.levels, err = (&rle.Encoding{BitWidth: bits.Len8(kind.highest)}).DecodeLevels(d.levels, encoded); err != nil {
			return nil, err
		}
		if len(d.levels) < p.entries() {
			return nil, errTooFew
		}
		*kind.levels = append(*kind.levels, d.levels[:p.entries()]...)
	}
	return data, nil
}

// isOneRun spares a flat page with no null its levels.
func isOneRun(encoded []byte, level byte, count int) bool {
	header, size := binary.Uvarint(encoded)
	return size > 0 && size < len(encoded) && header&1 == 0 && header>>1 >= uint64(count) && encoded[size] == level
}

var errSnappy = errors.New("its snappy data is damaged")

var codecs = map[pq.CompressionCodec]compress.Codec{
	pq.Gzip: new(gzip.Codec), pq.Zstd: new(zstd.Codec), pq.Brotli: new(brotli.Codec),
}

// readBody returns the first bytes of a piece, which are never compressed, and what follows them.
func (d *decoded) readBody(c *chunk, p *piece, first int) (inFront, body []byte, err error) {
	d.stored = table.Resize(d.stored, int(p.header.CompressedPageSize))
	if err := readAt(c.file, d.stored, p.offset); err != nil {
		return nil, nil, err
	}
	if p.header.CRC != 0 && uint32(p.header.CRC) != crc32.ChecksumIEEE(d.stored) {
		return nil, nil, errors.New("it is damaged: the checksum does not match")
	}
	size, inFront, stored := int(p.header.UncompressedPageSize)-first, d.stored[:first], d.stored[first:]
	compressed, told := p.header.DataPageHeaderV2.V.IsCompressed.Get()
	switch {
	case c.codec == pq.Uncompressed || told && !compressed || len(stored) == 0:
		body, d.body, d.stored = stored, d.stored, d.body
	case c.codec == pq.Snappy:
		d.body = table.Resize(d.body, size)
		body, err = d.body, unsnap(d.body, stored)
	case c.codec == pq.Lz4Raw:
		d.body = table.Resize(d.body, size)
		var n int
		n, err = lz4.UncompressBlock(stored, d.body)
		body = d.body[:max(n, 0)]
	case codecs[c.codec] != nil:
		d.body, err = codecs[c.codec].Decode(table.Resize(d.body, size), stored)
		body = d.body
	default:
		return nil, nil, fmt.Errorf("the obsolete codec %v is not supported; save the file with zstd, snappy or LZ4_RAW", c.codec)
	}
	if err == nil && len(body) != size {
		err = errors.New("it is damaged: the size does not match")
	}
	return inFront, body, err
}
