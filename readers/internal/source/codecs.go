package source

import (
	"bufio"
	"bytes"
	"io"
	"sync"

	"github.com/klauspost/compress/zstd"

	"tsthin/readers/internal/gunzip"
)

// compression is how a source is compressed.
type compression struct {
	name   string
	memory int64 // roughly, of one decoder
	// open starts a decoder. release ends its use, and may keep it for another stream.
	open func(input io.Reader) (output io.Reader, release func(), err error)
}

// compressionOf goes by the first bytes of a source of the given size. It returns nil if they are not compressed.
// room is the most memory that a decoder may take.
func compressionOf(head []byte, size, room int64) *compression {
	// pzstd starts its output with a skippable frame.
	isSkippableFrame := len(head) >= 4 && head[0]&0xf0 == 0x50 && string(head[1:4]) == "\x2a\x4d\x18"
	switch {
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		return gzipCompression
	case bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")), isSkippableFrame:
		return zstdCompression(zstdWindow(head), size, room)
	}
	return nil
}

var gzipCompression = &compression{name: "gzip", memory: 256 << 10, open: openGzip}

var gzipDecoders = sync.Pool{New: func() any { return gunzip.New() }}

func openGzip(input io.Reader) (io.Reader, func(), error) {
	decoder := gzipDecoders.Get().(gunzip.Reader)
	return decoder, func() { gzipDecoders.Put(decoder) }, decoder.Reset(input)
}

const (
	// usualZstdWindow is the longest that zstd uses without --long or --ultra.
	usualZstdWindow = 8 << 20
	// smallZstdFile is the compressed size up to which a decoder with stages of its own costs more than it saves.
	smallZstdFile = 2 << 20
	// zstdStages is how many blocks are under way in such a decoder. The default is too few to keep its stages busy.
	zstdStages = 12
	// zstdStageMemory is for one block: its input, literals and sequences.
	zstdStageMemory = 1 << 20
	// beyondAnyMemory keeps sizes from overflowing, and windows within what the decoder takes.
	beyondAnyMemory = 1 << 41
)

// zstdWindow returns how far back the first frame may refer.
func zstdWindow(head []byte) int64 {
	var header zstd.Header
	if err := header.Decode(head); err != nil || header.Skippable {
		return usualZstdWindow
	}
	window := header.WindowSize
	if header.SingleSegment {
		window = header.FrameContentSize
	}
	return int64(min(window, beyondAnyMemory))
}

func zstdCompression(window, size, room int64) *compression {
	isLong := window > usualZstdWindow
	// A decoder keeps twice the window, so that it rarely has to move it, unless it is told to save memory.
	history := 2 * window
	longestWindow := room / 2
	if isLong {
		history = window
		longestWindow = room
	}
	// A later frame may have a longer window than the first.
	windowLimit := zstd.WithDecoderMaxWindow(uint64(longestWindow))
	// A source is opened several times. Clearing a long window each time costs more than stages save.
	if isSmall := 0 <= size && size <= smallZstdFile; isSmall || isLong {
		open := func(input io.Reader) (io.Reader, func(), error) { return openPlainZstd(input, isLong, windowLimit) }
		return &compression{name: "zstd", memory: history + zstdStageMemory, open: open}
	}
	open := func(input io.Reader) (io.Reader, func(), error) {
		buffered := bufio.NewReaderSize(input, 64<<10)
		decoder, err := zstd.NewReader(buffered,
			zstd.WithDecoderLowmem(false),
			zstd.WithDecoderConcurrency(zstdStages),
			windowLimit,
		)
		if err != nil {
			return nil, func() {}, err
		}
		// Close waits for the decoder's own read, which may block on a pipe.
		return decoder, func() { go decoder.Close() }, nil
	}
	return &compression{name: "zstd", memory: history + zstdStages*zstdStageMemory, open: open}
}

// These hold decoders that run no goroutines, and so need no closing.
var smallZstdDecoders, longZstdDecoders sync.Pool

// openPlainZstd starts a decoder without stages, which keeps its window for the next stream.
func openPlainZstd(input io.Reader, isLong bool, windowLimit zstd.DOption) (io.Reader, func(), error) {
	pool := &smallZstdDecoders
	if isLong {
		pool = &longZstdDecoders
	}
	decoder, isReused := pool.Get().(*zstd.Decoder)
	if !isReused {
		var err error
		decoder, err = zstd.NewReader(nil, zstd.WithDecoderLowmem(isLong), zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, func() {}, err
		}
	}
	return decoder, func() { pool.Put(decoder) }, decoder.ResetWithOptions(input, windowLimit)
}
