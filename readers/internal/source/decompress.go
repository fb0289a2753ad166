package source

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"tsthin/internal/fault"
)

// compression is a format of compressed streams.
type compression struct {
	name string
	open func(io.Reader) (io.ReadCloser, error)
}

var (
	gzipCompression = &compression{name: "gzip", open: openGzip}
	zstdCompression = &compression{name: "zstd", open: openZstd}
)

func openGzip(input io.Reader) (io.ReadCloser, error) { return gzip.NewReader(input) }

func openZstd(input io.Reader) (io.ReadCloser, error) {
	// The concurrency is how many blocks are under way. By default it is too few to keep the decoder's stages busy.
	decoder, err := zstd.NewReader(input, zstd.WithDecoderLowmem(false), zstd.WithDecoderConcurrency(12))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}

// compressionOf goes by the magic number. It returns nil for bytes that are not compressed.
func compressionOf(head []byte) *compression {
	// pzstd starts its output with a skippable frame.
	isSkippableFrame := len(head) >= 4 && head[0]&0xf0 == 0x50 && string(head[1:4]) == "\x2a\x4d\x18"
	switch {
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		return gzipCompression
	case bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")), isSkippableFrame:
		return zstdCompression
	}
	return nil
}

// decompressor reads a compressed stream, and tells its faults from those of the file beneath it.
type decompressor struct {
	compression   *compression
	input         io.Reader
	inputHasGrown func() bool

	mutex  sync.Mutex    // keeps close from running beside a Read
	output io.ReadCloser // nil until the first Read
}

// inputError marks a failure of the file, so that it is still known after it has passed through the decoder.
type inputError struct{ error }

func (d *decompressor) readInput(data []byte) (int, error) {
	n, err := d.input.Read(data)
	if err != nil && !errors.Is(err, io.EOF) {
		return n, inputError{error: err}
	}
	return n, err
}

func (d *decompressor) Read(data []byte) (int, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.output == nil {
		output, err := d.compression.open(bufio.NewReaderSize(readFunc(d.readInput), 64<<10))
		if err != nil {
			return 0, d.explain(err)
		}
		d.output = output
	}
	n, err := d.output.Read(data)
	if err != nil && !errors.Is(err, io.EOF) {
		return n, d.explain(err)
	}
	return n, err
}

// explain turns a decoder's error into the one that the user should see.
func (d *decompressor) explain(err error) error {
	if input, ok := errors.AsType[inputError](err); ok {
		return input.error
	}
	if !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, io.EOF) {
		return fault.Data("the " + d.compression.name + " stream is damaged: " + err.Error())
	}
	// A file that is still being written is expected to end in the middle of its stream.
	if d.inputHasGrown() {
		return io.EOF
	}
	return fault.Data("the " + d.compression.name + " stream is truncated")
}

// close does not wait, since a Read that was abandoned may still block on a pipe.
func (d *decompressor) close() {
	go func() {
		d.mutex.Lock()
		defer d.mutex.Unlock()
		if d.output != nil {
			_ = d.output.Close() // Read has reported any fault of the stream.
		}
	}()
}
