package parquet

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math/bits"

	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/compress/gzip"
	"github.com/parquet-go/parquet-go/compress/snappy"
	"github.com/parquet-go/parquet-go/compress/uncompressed"
	"github.com/parquet-go/parquet-go/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/internal/parquetrow"
	"tsthin/writers/internal/encode"
)

var codecs = map[encode.Compression]compress.Codec{
	encode.None:   new(uncompressed.Codec),
	encode.Snappy: new(snappy.Codec),
	encode.Gzip:   &gzip.Codec{Level: gzip.DefaultCompression},
	encode.Zstd:   &zstd.Codec{Level: zstd.SpeedFastest},
}

// pageSize is the bytes of PLAIN values after which a page ends.
const pageSize = 512 << 10

// chunkWriter encodes one leaf of a row group. Different ones may work concurrently.
type chunkWriter struct {
	parquetrow.Leaf
	node       *parquetrow.Node
	codec      compress.Codec
	categories *categories // set for a categorical, which always gets a dictionary

	// take fills these.
	repetitions, definitions, plain []byte
	pageBounds                      []boundary // the first is the chunk's start

	// encode fills these, which last until its next call.
	encoded []byte
	meta    pq.ColumnMetaData // its offsets count from the chunk's start
}

// boundary is a place between two rows, among the levels and among the PLAIN values.
type boundary struct{ entries, bytes int }

// scratch is the buffers of one encoding goroutine.
type scratch struct {
	body       []byte // a page before it is compressed
	runs       []byte // levels or indexes in RLE
	compressed []byte
	dictionary dictionary
}

func newChunkWriter(node *parquetrow.Node, compression encode.Compression) *chunkWriter {
	return &chunkWriter{Leaf: node.Leaf(), node: node, codec: codecs[compression]}
}

func (c *chunkWriter) reset() {
	c.repetitions = c.repetitions[:0]
	c.definitions = c.definitions[:0]
	c.plain = c.plain[:0]
	c.pageBounds = append(c.pageBounds[:0], boundary{})
}

// take copies the leaf's part of a row from the start of its record, and returns the rest.
func (c *chunkWriter) take(record []byte) []byte {
	count, record := c.Count(record)
	for range count {
		var entry parquetrow.Entry
		entry, record = c.Next(record)
		if c.MaxRepetition > 0 {
			c.repetitions = append(c.repetitions, entry.Repetition)
		}
		c.definitions = append(c.definitions, entry.Definition)
		c.plain = append(c.plain, entry.Plain...)
	}
	if len(c.plain)-c.pageStart().bytes >= pageSize {
		c.endPage()
	}
	return record
}

func (c *chunkWriter) pageStart() boundary { return c.pageBounds[len(c.pageBounds)-1] }

func (c *chunkWriter) endPage() {
	c.pageBounds = append(c.pageBounds, boundary{entries: len(c.definitions), bytes: len(c.plain)})
}

func (c *chunkWriter) countValues(definitions []byte) int {
	return bytes.Count(definitions, []byte{c.MaxDefinition})
}

// encode makes the pages of the rows that were taken, for a file of at most limit bytes. Zero is no limit.
func (c *chunkWriter) encode(s *scratch, limit int64) error {
	if c.pageStart().entries < len(c.definitions) {
		c.endPage()
	}
	c.encoded = c.encoded[:0]
	c.meta = pq.ColumnMetaData{
		Type:         c.node.Element.Type.V,
		PathInSchema: c.node.Path,
		Codec:        c.codec.CompressionCodec(),
		Encoding:     []pq.Encoding{pq.Plain, pq.RLE},
		NumValues:    int64(len(c.definitions)),
		Statistics:   c.statistics(),
	}
	encoding := pq.Plain
	if c.Width == 0 && s.dictionary.build(c.categories.seed(limit), c.plain, c.categories != nil) {
		encoding = pq.RLEDictionary
		if err := c.appendDictionaryPage(s); err != nil {
			return err
		}
	}
	for i := 1; i < len(c.pageBounds); i++ {
		if err := c.appendDataPage(s, c.pageBounds[i-1], c.pageBounds[i], encoding); err != nil {
			return err
		}
	}
	c.meta.TotalCompressedSize = int64(len(c.encoded))
	return nil
}

func (c *chunkWriter) appendDictionaryPage(s *scratch) error {
	header := pq.DictionaryPageHeader{NumValues: int32(s.dictionary.len())}
	err := c.appendPage(s, &pq.PageHeader{Type: pq.DictionaryPage, DictionaryPageHeader: thrift.New(header)}, s.dictionary.plain)
	c.meta.Encoding = append(c.meta.Encoding, pq.RLEDictionary)
	c.meta.DataPageOffset = int64(len(c.encoded))
	return err
}

func (c *chunkWriter) appendDataPage(s *scratch, from, to boundary, encoding pq.Encoding) error {
	s.body = s.body[:0]
	if c.MaxRepetition > 0 {
		if err := s.appendLevels(c.repetitions[from.entries:to.entries], c.MaxRepetition); err != nil {
			return err
		}
	}
	definitions := c.definitions[from.entries:to.entries]
	if c.MaxDefinition > 0 {
		if err := s.appendLevels(definitions, c.MaxDefinition); err != nil {
			return err
		}
	}
	valueCount := c.countValues(definitions)
	switch plain := c.plain[from.bytes:to.bytes]; {
	case encoding == pq.RLEDictionary:
		if err := s.appendIndexes(valueCount); err != nil {
			return err
		}
	case c.meta.Type == pq.Boolean:
		s.appendBits(plain)
	default:
		s.body = append(s.body, plain...)
	}
	header := pq.DataPageHeader{
		NumValues:               int32(len(definitions)),
		Encoding:                encoding,
		DefinitionLevelEncoding: pq.RLE,
		RepetitionLevelEncoding: pq.RLE,
		Statistics:              pq.Statistics{NullCount: int64(len(definitions) - valueCount)},
	}
	return c.appendPage(s, &pq.PageHeader{Type: pq.DataPage, DataPageHeader: thrift.New(header)}, s.body)
}

// appendPage compresses a body, completes its header, and appends both to the chunk.
func (c *chunkWriter) appendPage(s *scratch, header *pq.PageHeader, body []byte) error {
	compressed, err := c.codec.Encode(s.compressed[:0], body)
	if err != nil {
		return err
	}
	s.compressed = compressed
	header.UncompressedPageSize = int32(len(body))
	header.CompressedPageSize = int32(len(compressed))
	header.CRC = int32(crc32.ChecksumIEEE(compressed))
	encodedHeader, err := thrift.Marshal(new(thrift.CompactProtocol), header)
	if err != nil {
		return err
	}
	c.encoded = append(c.encoded, encodedHeader...)
	c.encoded = append(c.encoded, compressed...)
	c.meta.TotalUncompressedSize += int64(len(encodedHeader) + len(body))
	return nil
}

// appendLevels adds levels to the body, after their size.
func (s *scratch) appendLevels(levels []byte, maxLevel byte) error {
	runs, err := (&rle.Encoding{BitWidth: bits.Len8(maxLevel)}).EncodeLevels(s.runs[:0], levels)
	if err != nil {
		return err
	}
	s.runs = runs
	s.body = binary.LittleEndian.AppendUint32(s.body, uint32(len(runs)))
	s.body = append(s.body, runs...)
	return nil
}

// appendIndexes adds the dictionary indexes of the next values to the body, after their width in bits.
func (s *scratch) appendIndexes(count int) error {
	width := bits.Len(uint(max(s.dictionary.len()-1, 1)))
	runs, err := (&rle.Encoding{BitWidth: width}).EncodeInt32(s.runs[:0], s.dictionary.nextIndexes(count))
	if err != nil {
		return err
	}
	s.runs = runs
	s.body = append(s.body, byte(width))
	s.body = append(s.body, runs...)
	return nil
}

// appendBits adds booleans to the body, eight to a byte.
func (s *scratch) appendBits(booleans []byte) {
	start := len(s.body)
	s.body = append(s.body, make([]byte, (len(booleans)+7)/8)...)
	for i, bit := range booleans {
		s.body[start+i/8] |= bit << (i % 8)
	}
}
