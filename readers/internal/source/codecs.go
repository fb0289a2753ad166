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

// compressionOf recognises a compression by the first bytes of a source, or returns nil if there is none.
// size is the source's size, or -1 for a pipe. maxMemory is how much memory a decoder may take.
func compressionOf(head []byte, size, maxMemory int64) *compression {
	// pzstd starts its output with a skippable frame.
	isSkippableFrame := len(head) >= 4 && head[0]&0xf0 == 0x50 && string(head[1:4]) == "\x2a\x4d\x18"
	switch {
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		return gzipCompression
	case bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")), isSkippableFrame:
		return zstdCompression(zstdWindow(head), size, maxMemory)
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
	// usualZstdWindow is the longest window that zstd uses without --long or --ultra.
	usualZstdWindow = 8 << 20
	// smallZstdFile is the compressed size up to which a concurrent decoder costs more than it saves.
	smallZstdFile = 2 << 20
	// zstdConcurrency is how many zstd blocks a concurrent decoder works on at once. The default leaves its goroutines idle.
	zstdConcurrency = 12
	// zstdBlockMemory is the memory for one such block: its input, literals and sequences.
	zstdBlockMemory = 1 << 20
	// beyondAnyMemory caps sizes, so that sums do not overflow and the decoder accepts the size as a limit for windows.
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

// zstdCompression chooses between a serial and a concurrent decoder, for a stream whose first frame has the given window.
func zstdCompression(window, size, maxMemory int64) *compression {
	isLong := window > usualZstdWindow
	// A decoder keeps twice the window, so that it rarely has to move it, unless it is told to save memory.
	historyMemory := 2 * window
	longestWindow := maxMemory / 2
	if isLong {
		historyMemory = window
		longestWindow = maxMemory
	}
	// A later frame may have a longer window than the first.
	windowLimit := zstd.WithDecoderMaxWindow(uint64(longestWindow))
	// A source is opened several times, and only serial decoders are reused. Clearing a long window for each new decoder
	// would cost more than concurrency saves.
	if isSmall := 0 <= size && size <= smallZstdFile; isSmall || isLong {
		open := func(input io.Reader) (io.Reader, func(), error) { return openSerialZstd(input, isLong, windowLimit) }
		return &compression{name: "zstd", memory: historyMemory + zstdBlockMemory, open: open}
	}
	open := func(input io.Reader) (io.Reader, func(), error) { return openConcurrentZstd(input, windowLimit) }
	return &compression{name: "zstd", memory: historyMemory + zstdConcurrency*zstdBlockMemory, open: open}
}

// openConcurrentZstd starts a decoder that runs goroutines of its own.
func openConcurrentZstd(input io.Reader, windowLimit zstd.DOption) (io.Reader, func(), error) {
	buffered := bufio.NewReaderSize(input, 64<<10)
	decoder, err := zstd.NewReader(buffered,
		zstd.WithDecoderLowmem(false),
		zstd.WithDecoderConcurrency(zstdConcurrency),
		windowLimit,
	)
	if err != nil {
		return nil, func() {}, err
	}
	// Close runs in the background because it waits for the decoder's own read, which may block on a pipe.
	return decoder, func() { go decoder.Close() }, nil
}

// These pools hold serial decoders, which run no goroutines and so need no closing.
var smallZstdDecoders, longZstdDecoders sync.Pool

// openSerialZstd starts a decoder that runs no goroutines. It is pooled, so the next stream reuses the memory of its window.
func openSerialZstd(input io.Reader, isLong bool, windowLimit zstd.DOption) (io.Reader, func(), error) {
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
