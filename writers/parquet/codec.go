package parquet

import (
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/compress/gzip"
	"github.com/parquet-go/parquet-go/compress/snappy"
	"github.com/parquet-go/parquet-go/compress/uncompressed"
	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/writers/internal/encode"
)

var codecKinds = map[encode.Compression]pq.CompressionCodec{
	encode.None:   pq.Uncompressed,
	encode.Snappy: pq.Snappy,
	encode.Gzip:   pq.Gzip,
	encode.Zstd:   pq.Zstd,
}

// libraryCodecs are the codecs that are taken from parquet-go. zstd is not among them, since parquet-go hides its settings.
var libraryCodecs = map[pq.CompressionCodec]compress.Codec{
	pq.Uncompressed: new(uncompressed.Codec),
	pq.Snappy:       new(snappy.Codec),
	pq.Gzip:         &gzip.Codec{Level: gzip.DefaultCompression},
}

// codec compresses pages for one goroutine at a time.
type codec struct {
	kind     pq.CompressionCodec
	encoders map[zstd.EncoderLevel]*zstd.Encoder // each is made when it is first needed
}

func newCodec(compression encode.Compression) *codec {
	return &codec{kind: codecKinds[compression], encoders: map[zstd.EncoderLevel]*zstd.Encoder{}}
}

// compress compresses body into dst, which must be empty. isThorough asks for a higher level of zstd.
func (c *codec) compress(dst, body []byte, isThorough bool) ([]byte, error) {
	if c.kind != pq.Zstd {
		return libraryCodecs[c.kind].Encode(dst, body)
	}
	const minThoroughBytes = 32 << 10 // For a smaller page, the higher level's setup is not worth its gain.
	level := zstd.SpeedFastest
	if isThorough && len(body) >= minThoroughBytes {
		level = zstd.SpeedDefault
	}
	if c.encoders[level] == nil {
		encoder, err := zstd.NewWriter(nil,
			zstd.WithEncoderLevel(level),
			zstd.WithEncoderConcurrency(1),
			zstd.WithWindowSize(pageSize),
			zstd.WithZeroFrames(true),
			zstd.WithEncoderCRC(false),
			// Numbers and indexes have few matches, but some bytes are far more common than others.
			zstd.WithAllLitEntropyCompression(true))
		if err != nil {
			return dst, err
		}
		c.encoders[level] = encoder
	}
	return c.encoders[level].EncodeAll(body, dst), nil
}
