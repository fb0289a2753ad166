package parquet

import (
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/compress/brotli"
	"github.com/parquet-go/parquet-go/compress/gzip"
	"github.com/parquet-go/parquet-go/compress/zstd"
	pq "github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"tsthin/internal/table"
)

// readBody reads a page, verifies its checksum and decompresses it into d.body.
// The first prefixSize bytes of the page are not compressed. They are returned as prefix, which is valid until the next read.
func (d *pageData) readBody(c *columnChunk, p *storedPage, prefixSize int) (prefix, body []byte, err error) {
	if err := c.checkSize(p); err != nil {
		return nil, nil, err
	}
	stored := table.Resize(d.scratch.stored, int(p.header.CompressedPageSize))
	d.scratch.stored = stored
	if err := readAt(c.file, stored, p.offset); err != nil {
		return nil, nil, err
	}
	hasChecksum := p.header.CRC != 0
	if hasChecksum && uint32(p.header.CRC) != crc32.ChecksumIEEE(stored) {
		return nil, nil, errors.New("it is damaged: the checksum does not match")
	}
	prefix, body = stored[:prefixSize], stored[prefixSize:]
	size := int(p.header.UncompressedPageSize) - prefixSize
	if c.codec == pq.Uncompressed || p.skipsCodec() || len(body) == 0 {
		// The page keeps the buffer that was read into, which saves a copy.
		d.body, d.scratch.stored = d.scratch.stored, d.body
	} else {
		d.body, err = decompress(c.codec, d.body, body, size)
		if err != nil {
			return nil, nil, err
		}
		body = d.body
	}
	if len(body) != size {
		return nil, nil, errors.New("it is damaged: the size does not match")
	}
	return prefix, body, nil
}

// skipsCodec reports whether p is a version 2 page that its writer chose not to compress.
func (p *storedPage) skipsCodec() bool {
	isCompressed, isStated := p.header.DataPageHeaderV2.V.IsCompressed.Get()
	return isStated && !isCompressed
}

var libraryCodecs = map[pq.CompressionCodec]compress.Codec{
	pq.Gzip:   new(gzip.Codec),
	pq.Zstd:   new(zstd.Codec),
	pq.Brotli: new(brotli.Codec),
}

// decompress grows buffer to the expected size, and decompresses into it. With damaged data, the result may have another size.
func decompress(codec pq.CompressionCodec, buffer, compressed []byte, size int) ([]byte, error) {
	switch {
	case codec == pq.Snappy:
		buffer = table.Resize(buffer, size)
		return buffer, decodeSnappy(buffer, compressed)
	case codec == pq.Lz4Raw:
		buffer = table.Resize(buffer, size)
		n, err := lz4.UncompressBlock(compressed, buffer)
		return buffer[:max(n, 0)], err
	case libraryCodecs[codec] != nil:
		return libraryCodecs[codec].Decode(table.Resize(buffer, size), compressed)
	}
	return buffer, fmt.Errorf("the obsolete codec %v is not supported; save the file with zstd, snappy or LZ4_RAW", codec)
}

// decodeSnappyByLibrary decompresses src, which must fill dst exactly.
func decodeSnappyByLibrary(dst, src []byte) error {
	size, err := s2.DecodedLen(src)
	if err != nil || size != len(dst) {
		return errSnappy
	}
	_, err = s2.Decode(dst, src)
	return err
}
