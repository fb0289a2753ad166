package parquet

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math"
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
	encode.None: new(uncompressed.Codec), encode.Snappy: new(snappy.Codec),
	encode.Gzip: &gzip.Codec{Level: gzip.DefaultCompression}, encode.Zstd: &zstd.Codec{Level: zstd.SpeedFastest},
}

// chunkWriter encodes one leaf of a row group.
type chunkWriter struct {
	parquetrow.Leaf
	node       *parquetrow.Node
	codec      compress.Codec
	categories *categories // set for a categorical, which always gets a dictionary

	repetitions, definitions, plain []byte
	pageEnds                        []mark

	encoded []byte
	meta    pq.ColumnMetaData // its offsets count from the chunk's start
}

// mark is a place between two rows.
type mark struct{ entries, bytes int }

const pageSize = 512 << 10

func newChunkWriter(node *parquetrow.Node, compression encode.Compression) *chunkWriter {
	return &chunkWriter{Leaf: node.Leaf(), node: node, codec: codecs[compression]}
}

func (c *chunkWriter) reset() {
	c.repetitions, c.definitions, c.plain, c.pageEnds = c.repetitions[:0], c.definitions[:0], c.plain[:0], append(c.pageEnds[:0], mark{})
}

// take moves the leaf's part of a row off the start of its record.
func (c *chunkWriter) take(record []byte) []byte {
	count, record := c.Count(record)
	for range count {
		var e parquetrow.Entry
		if e, record = c.Next(record); c.Repetition > 0 {
			c.repetitions = append(c.repetitions, e.Repetition)
		}
		c.definitions, c.plain = append(c.definitions, e.Definition), append(c.plain, e.Plain...)
	}
	if len(c.plain)-c.pageEnds[len(c.pageEnds)-1].bytes >= pageSize {
		c.pageEnds = append(c.pageEnds, mark{len(c.definitions), len(c.plain)})
	}
	return record
}

// scratch is the buffers of one encoding goroutine.
type scratch struct {
	body, part, packed, distinct []byte
	codes                        []int32
	dictionary                   map[string]int32
}

// encode is for a file of at most limit bytes. Zero is no limit.
func (c *chunkWriter) encode(s *scratch, limit int64) error {
	if c.pageEnds[len(c.pageEnds)-1].entries < len(c.definitions) {
		c.pageEnds = append(c.pageEnds, mark{len(c.definitions), len(c.plain)})
	}
	c.encoded = c.encoded[:0]
	c.meta = pq.ColumnMetaData{
		Type: c.node.Element.Type.V, PathInSchema: c.node.Path, Codec: c.codec.CompressionCodec(),
		Encoding: []pq.Encoding{pq.Plain, pq.RLE}, NumValues: int64(len(c.definitions)), Statistics: c.statistics(),
	}
	coded := c.Width == 0 && s.buildDictionary(c.categories.seed(limit), c.plain, c.categories != nil)
	if coded {
		header := pq.PageHeader{Type: pq.DictionaryPage, DictionaryPageHeader: thrift.New(pq.DictionaryPageHeader{NumValues: int32(len(s.dictionary))})}
		if err := c.appendPage(s, &header, s.distinct); err != nil {
			return err
		}
		c.meta.Encoding, c.meta.DataPageOffset = append(c.meta.Encoding, pq.RLEDictionary), int64(len(c.encoded))
	}
	codes := s.codes
	for i := 1; i < len(c.pageEnds); i++ {
		from, to := c.pageEnds[i-1], c.pageEnds[i]
		var own []int32
		if coded {
			present := bytes.Count(c.definitions[from.entries:to.entries], []byte{c.Definition})
			own, codes = codes[:present], codes[present:]
		}
		if err := c.appendDataPage(s, from, to, own, coded); err != nil {
			return err
		}
	}
	c.meta.TotalCompressedSize = int64(len(c.encoded))
	return nil
}

// buildDictionary starts with the seed's distinct values. It gives up on texts that are mostly distinct.
func (s *scratch) buildDictionary(seed []string, plain []byte, always bool) bool {
	if s.dictionary == nil {
		s.dictionary = map[string]int32{}
	}
	clear(s.dictionary)
	s.distinct, s.codes = s.distinct[:0], s.codes[:0]
	for code, value := range seed {
		s.dictionary[value] = int32(code)
		s.distinct = append(s.distinct, value...)
	}
	for rest := plain; len(rest) > 0; {
		value := rest[:4+binary.LittleEndian.Uint32(rest)]
		code, known := s.dictionary[string(value)]
		if !known {
			code = int32(len(s.dictionary))
			if s.distinct = append(s.distinct, value...); !always && len(s.distinct) > min(pageSize, len(plain)/2) {
				return false
			}
			s.dictionary[string(value)] = code
		}
		s.codes, rest = append(s.codes, code), rest[len(value):]
	}
	return always || len(s.codes) > 0
}

func (s *scratch) appendLevels(levels []byte, highest byte) (err error) {
	s.part, err = (&rle.Encoding{BitWidth: bits.Len8(highest)}).EncodeLevels(s.part[:0], levels)
	s.body = append(binary.LittleEndian.AppendUint32(s.body, uint32(len(s.part))), s.part...)
	return err
}

func (c *chunkWriter) appendDataPage(s *scratch, from, to mark, codes []int32, coded bool) (err error) {
	header := pq.DataPageHeader{NumValues: int32(to.entries - from.entries), DefinitionLevelEncoding: pq.RLE, RepetitionLevelEncoding: pq.RLE}
	definitions, values := c.definitions[from.entries:to.entries], c.plain[from.bytes:to.bytes]
	header.Statistics.NullCount = int64(len(definitions) - bytes.Count(definitions, []byte{c.Definition}))
	if s.body = s.body[:0]; c.Repetition > 0 {
		err = s.appendLevels(c.repetitions[from.entries:to.entries], c.Repetition)
	}
	if c.Definition > 0 && err == nil {
		err = s.appendLevels(definitions, c.Definition)
	}
	switch {
	case err != nil:
	case coded:
		header.Encoding = pq.RLEDictionary
		width := bits.Len(uint(max(len(s.dictionary)-1, 1)))
		s.part, err = (&rle.Encoding{BitWidth: width}).EncodeInt32(s.part[:0], codes)
		s.body = append(append(s.body, byte(width)), s.part...)
	case c.meta.Type == pq.Boolean:
		start := len(s.body)
		s.body = append(s.body, make([]byte, (len(values)+7)/8)...)
		for i, bit := range values {
			s.body[start+i/8] |= bit << (i % 8)
		}
	default:
		s.body = append(s.body, values...)
	}
	if err != nil {
		return err
	}
	return c.appendPage(s, &pq.PageHeader{Type: pq.DataPage, DataPageHeader: thrift.New(header)}, s.body)
}

func (c *chunkWriter) appendPage(s *scratch, header *pq.PageHeader, body []byte) (err error) {
	if s.packed, err = c.codec.Encode(s.packed[:0], body); err != nil {
		return err
	}
	header.UncompressedPageSize, header.CompressedPageSize = int32(len(body)), int32(len(s.packed))
	header.CRC = int32(crc32.ChecksumIEEE(s.packed))
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), header)
	c.encoded = append(append(c.encoded, encoded...), s.packed...)
	c.meta.TotalUncompressedSize += int64(len(encoded) + len(body))
	return err
}

// statistics has bounds for the types that time columns have, so that readers can skip row groups.
func (c *chunkWriter) statistics() pq.Statistics {
	s := pq.Statistics{NullCount: int64(len(c.definitions) - bytes.Count(c.definitions, []byte{c.Definition}))}
	stored := c.node.Element.Type.V
	if len(c.plain) == 0 || c.node.Meaning().Class == parquetrow.Unsigned || stored != pq.Int32 && stored != pq.Int64 && stored != pq.Double {
		return s
	}
	least, greatest := int64(math.MaxInt64), int64(math.MinInt64)
	for at := 0; at < len(c.plain); at += c.Width {
		rank := int64(int32(binary.LittleEndian.Uint32(c.plain[at:])))
		if c.Width == 8 {
			rank = int64(binary.LittleEndian.Uint64(c.plain[at:]))
		}
		if stored == pq.Double {
			if math.IsNaN(math.Float64frombits(uint64(rank))) {
				return s // Readers disagree on where NaN belongs.
			}
			rank ^= rank >> 63 & math.MaxInt64
		}
		if rank <= least {
			least, s.MinValue = rank, c.plain[at:at+c.Width]
		}
		if rank >= greatest {
			greatest, s.MaxValue = rank, c.plain[at:at+c.Width]
		}
	}
	s.MinValue, s.MaxValue = bytes.Clone(s.MinValue), bytes.Clone(s.MaxValue)
	return s
}
