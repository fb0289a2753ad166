package parquet

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"

	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/internal/parquetrow"
	"tsthin/internal/table"
)

// A page ends with the row that brings it to either of these.
const (
	pageSize    = 512 << 10 // bytes of PLAIN values
	pageEntries = 64 << 10
)

// page is a range of whole rows in a chunk.
type page struct {
	from, to             parquetrow.Offset // Bytes is not updated for byte arrays that are written as dictionary indexes
	firstValue, endValue int
}

func (p page) entries() int { return p.to.Entries - p.from.Entries }

// pageAfter cuts the page that follows another. The page ends with the row that brings it to maxEntries or to pageSize.
func (c *chunk) pageAfter(before page, maxEntries int, s scheme) page {
	p := page{from: before.to, to: before.to, firstValue: before.endValue}
	if c.Width > 0 {
		maxEntries = min(maxEntries, max(pageSize/c.Width, 1))
	}
	end := min(p.from.Entries+maxEntries, len(c.Definitions))
	if c.Width == 0 && !s.usesDictionary() {
		for p.to.Entries < end && p.to.Bytes-p.from.Bytes < pageSize {
			p.to = c.SkipRow(p.to)
		}
	} else {
		for !c.StartsRow(end) {
			end++
		}
		p.to.Entries = end
	}
	p.endValue = p.firstValue + c.CountValues(p.from.Entries, p.to.Entries)
	if c.Width > 0 {
		p.to.Bytes = p.endValue * c.Width
	}
	return p
}

// cutPages cuts all pages of a chunk.
func (c *chunk) cutPages(s scheme) []page {
	var pages []page
	for p := (page{}); p.to.Entries < len(c.Definitions); {
		p = c.pageAfter(p, pageEntries, s)
		pages = append(pages, p)
	}
	return pages
}

// encodedPage is a page that is ready to be appended to its chunk, or the error from encoding it. Its buffer is reused.
type encodedPage struct {
	header     pq.PageHeader // appendPage fills in the compressed size and the checksum
	compressed []byte
	err        error
}

// appendPage completes the header of a page, and appends both to the chunk.
func (c *chunk) appendPage(p *encodedPage) error {
	if p.err != nil {
		return p.err
	}
	p.header.CompressedPageSize = int32(len(p.compressed))
	p.header.CRC = int32(crc32.ChecksumIEEE(p.compressed))
	encodedHeader, err := marshal(&p.header)
	if err != nil {
		return err
	}
	c.encoded = append(c.encoded, encodedHeader...)
	c.encoded = append(c.encoded, p.compressed...)
	c.meta.TotalUncompressedSize += int64(len(encodedHeader)) + int64(p.header.UncompressedPageSize)
	return nil
}

// chunkEncoder holds the buffers and the codec that encoding needs. One goroutine uses it at a time: that goroutine takes it
// from the channel idle, and gives it back with release.
type chunkEncoder struct {
	idle       chan *chunkEncoder // where all encoders of a format wait for work
	codec      *codec
	dictionary dictionary
	trial      encodedPage   // a sample, or the dictionary page
	pages      []encodedPage // the chunk's data pages; a borrowed encoder may fill one of them
	body       []byte        // a page before it is compressed
	section    []byte        // encoded levels or values
	int32s     []int32
	int64s     []int64
}

func (w *chunkEncoder) appendDictionaryPage(c *chunk) error {
	out := &w.trial
	out.compressed, out.err = w.codec.compress(out.compressed[:0], w.dictionary.plain, c.Width == 0)
	out.header = pq.PageHeader{
		Type:                 pq.DictionaryPage,
		UncompressedPageSize: int32(len(w.dictionary.plain)),
		DictionaryPageHeader: thrift.New(pq.DictionaryPageHeader{NumValues: int32(w.dictionary.len())}),
	}
	return c.appendPage(out)
}

// encodeDataPage encodes and compresses a page into out. It only reads the chunk, so several encoders can work on one chunk.
func (w *chunkEncoder) encodeDataPage(out *encodedPage, c *chunk, p page, s scheme) {
	out.err = w.fillBody(c, p, s)
	if out.err != nil {
		return
	}
	out.compressed, out.err = w.codec.compress(out.compressed[:0], w.body, s.isThorough)
	out.header = pq.PageHeader{
		Type:                 pq.DataPage,
		UncompressedPageSize: int32(len(w.body)),
		DataPageHeader: thrift.New(pq.DataPageHeader{
			NumValues:               int32(p.entries()),
			Encoding:                s.encoding,
			DefinitionLevelEncoding: pq.RLE,
			RepetitionLevelEncoding: pq.RLE,
			Statistics:              pq.Statistics{NullCount: int64(p.entries() - (p.endValue - p.firstValue))},
		}),
	}
}

// fillBody encodes the levels and values of a data page.
func (w *chunkEncoder) fillBody(c *chunk, p page, s scheme) error {
	w.body = w.body[:0]
	if c.MaxRepetition > 0 {
		if err := w.appendLevels(c.Repetitions[p.from.Entries:p.to.Entries], c.MaxRepetition); err != nil {
			return err
		}
	}
	if c.MaxDefinition > 0 {
		if err := w.appendLevels(c.Definitions[p.from.Entries:p.to.Entries], c.MaxDefinition); err != nil {
			return err
		}
	}
	var err error
	switch plain := c.Plain[p.from.Bytes:p.to.Bytes]; {
	case s.usesDictionary():
		err = w.appendIndexes(c.indexes[p.firstValue:p.endValue], s.indexWidth)
	case s == deltaScheme:
		err = w.appendDeltas(plain, c.Width)
	case c.physicalType() == pq.Boolean:
		w.appendBits(plain)
	default:
		w.body = append(w.body, plain...)
	}
	return err
}

// appendLevels adds levels to the body, after their size.
func (w *chunkEncoder) appendLevels(levels []byte, maxLevel byte) error {
	var err error
	w.section, err = (&rle.Encoding{BitWidth: bits.Len8(maxLevel)}).EncodeLevels(w.section[:0], levels)
	w.body = binary.LittleEndian.AppendUint32(w.body, uint32(len(w.section)))
	w.body = append(w.body, w.section...)
	return err
}

// appendIndexes adds dictionary indexes to the body, after their width in bits.
func (w *chunkEncoder) appendIndexes(indexes []int32, width int) error {
	var err error
	w.section, err = (&rle.Encoding{BitWidth: width}).EncodeInt32(w.section[:0], indexes)
	w.body = append(w.body, byte(width))
	w.body = append(w.body, w.section...)
	return err
}

// appendDeltas adds PLAIN integers to the body as the differences between them.
func (w *chunkEncoder) appendDeltas(plain []byte, width int) error {
	var err error
	if width == 4 {
		w.int32s = readIntegers(w.int32s, plain, width)
		w.section, err = new(delta.BinaryPackedEncoding).EncodeInt32(w.section[:0], w.int32s)
	} else {
		w.int64s = readIntegers(w.int64s, plain, width)
		w.section, err = new(delta.BinaryPackedEncoding).EncodeInt64(w.section[:0], w.int64s)
	}
	w.body = append(w.body, w.section...)
	return err
}

func readIntegers[T int32 | int64](buffer []T, plain []byte, width int) []T {
	integers := table.Resize(buffer, len(plain)/width)
	for i := range integers {
		integers[i] = T(signedAt(plain[i*width:], width))
	}
	return integers
}

// signedAt reads the first of some PLAIN values of 4 or 8 bytes.
func signedAt(plain []byte, width int) int64 {
	if width == 8 {
		return int64(binary.LittleEndian.Uint64(plain))
	}
	return int64(int32(binary.LittleEndian.Uint32(plain)))
}

// appendBits adds booleans to the body, eight to a byte.
func (w *chunkEncoder) appendBits(booleans []byte) {
	start := len(w.body)
	w.body = append(w.body, make([]byte, (len(booleans)+7)/8)...)
	for i, bit := range booleans {
		w.body[start+i/8] |= bit << (i % 8)
	}
}
