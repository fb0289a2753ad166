package source

import (
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/zstd"

	"tsthin/internal/fault"
)

// decompressor reads a compressed stream. It distinguishes damage in the stream from a failure to read the file.
type decompressor struct {
	compression   *compression
	input         io.Reader
	inputHasGrown func() bool

	mutex   sync.Mutex // keeps close from running beside a Read
	output  io.Reader  // nil until the first Read
	release func()     // gives up the decoder; nil while there is no decoder
	err     error      // what ended the stream, io.EOF included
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
	if d.output == nil && d.err == nil {
		var err error
		d.output, d.release, err = d.compression.open(readFunc(d.readInput))
		if err != nil {
			d.end(d.explain(err))
		}
	}
	if d.err != nil {
		return 0, d.err
	}
	n, err := d.output.Read(data)
	if errors.Is(err, io.EOF) {
		d.end(err)
	} else if err != nil {
		d.end(d.explain(err))
	}
	return n, d.err
}

// end records why the stream has ended. It releases the decoder at once, so that the next file can reuse it.
func (d *decompressor) end(err error) {
	d.err = err
	d.output = nil
	if d.release != nil {
		d.release()
		d.release = nil
	}
}

// explain turns a decoder's error into the one that the user should see.
func (d *decompressor) explain(err error) error {
	if input, ok := errors.AsType[inputError](err); ok {
		return input.error
	}
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		const advice = "raise it, or pipe the input through zstd -dc --long=31"
		return fault.Data("a zstd frame has a longer window than --memory has room for; " + advice)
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

// close releases the decoder, unless a Read is under way. Such a Read has been abandoned and may block on a pipe for ever,
// so close does not wait, and leaves the decoder to the garbage collector.
func (d *decompressor) close() {
	if !d.mutex.TryLock() {
		return
	}
	defer d.mutex.Unlock()
	d.end(io.ErrClosedPipe)
}
