package source

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tsthin/internal/fault"
)

// wrapping is what lies between a source's bytes and its text.
type wrapping struct {
	compression *compression
	transcoded  bool
}

type compression struct {
	name string
	open func(io.Reader) (io.Reader, func(), error)
}

var (
	gzipped = &compression{"gzip", func(r io.Reader) (io.Reader, func(), error) {
		reader, err := gzip.NewReader(r)
		return reader, func() {}, err
	}}
	zstded = &compression{"zstd", func(r io.Reader) (io.Reader, func(), error) {
		// The concurrency is how many blocks are under way. By default it is too few to keep the stages busy.
		reader, err := zstd.NewReader(r, zstd.WithDecoderLowmem(false), zstd.WithDecoderConcurrency(12))
		return reader, reader.Close, err
	}}
)

func compressionOf(head []byte) *compression {
	switch {
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		return gzipped
	case bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")),
		len(head) >= 4 && head[0]&0xf0 == 0x50 && string(head[1:4]) == "\x2a\x4d\x18": // a skippable frame, as pzstd writes
		return zstded
	}
	return nil
}

// BOM is the byte order mark of UTF-8, which Open leaves in place.
const BOM = "\ufeff"

// Identify finds out how the source is wrapped, and returns the start of its content.
func (s *Source) Identify() ([]byte, error) {
	head, err := s.head()
	if err != nil {
		return nil, err
	}
	if s.wrapping.compression = compressionOf(head); s.wrapping.compression != nil {
		if head, err = s.head(); err != nil {
			return nil, err
		}
	}
	// Text that is UTF-8 already bypasses the decoder, so that workers can read it at offsets.
	isUTF16 := bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff"))
	if s.wrapping.transcoded = (isUTF16 || s.Encoding != nil) && !isParquet(head); s.wrapping.transcoded {
		return s.head()
	}
	return head, nil
}

func (s *Source) head() ([]byte, error) {
	stream, err := s.Open(false)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	head, _, err := s.ReadMore(stream, nil, 1024)
	for s.Live && err == nil && len(bytes.TrimSpace(head)) < 4 {
		var ended bool
		if head, ended, err = s.ReadMore(stream, head, len(head)+1024); ended {
			break
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	return head, nil
}

// ReadMore appends to data until it is size long or, on a live source, until anything has arrived.
func (s *Source) ReadMore(stream io.Reader, data []byte, size int) (more []byte, ended bool, err error) {
	data = slices.Grow(data, size-len(data))
	for start := len(data); len(data) < size && (!s.Live || len(data) == start); {
		n, err := stream.Read(data[len(data):size])
		if data = data[:len(data)+n]; errors.Is(err, io.EOF) {
			return data, true, nil
		} else if err != nil {
			return data, false, err
		}
	}
	return data, false, nil
}

// Open reads the source from its start.
func (s *Source) Open(stopAtCap bool) (*Stream, error) {
	stream, err := s.openRaw(stopAtCap)
	if err != nil {
		return nil, err
	}
	if s.wrapping.compression != nil {
		d := &decompressor{compression: s.wrapping.compression, input: stream.Reader, isGrowing: s.hasGrown}
		stream.Reader, stream.At, stream.closers = d, nil, append(stream.closers, d.close)
	}
	if s.wrapping.transcoded {
		fallback := s.Encoding
		if fallback == nil {
			fallback = encoding.Nop
		}
		stream.Reader, stream.At = transform.NewReader(stream.Reader, unicode.BOMOverride(fallback.NewDecoder())), nil
	}
	return stream, nil
}

// decompressor tells the faults of a compressed stream from those of the file beneath it.
type decompressor struct {
	*compression
	input     io.Reader
	isGrowing func() bool
	mutex     sync.Mutex
	output    io.Reader
	release   func()
}

type inputError struct{ error }

func (d *decompressor) readInput(data []byte) (int, error) {
	n, err := d.input.Read(data)
	if err != nil && !errors.Is(err, io.EOF) {
		err = inputError{err}
	}
	return n, err
}

func (d *decompressor) Read(data []byte) (n int, err error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.output == nil {
		output, release, err := d.open(bufio.NewReaderSize(readFunc(d.readInput), 64<<10))
		if err != nil {
			return 0, d.explain(err)
		}
		d.output, d.release = output, release
	}
	n, err = d.output.Read(data)
	if err != nil && !errors.Is(err, io.EOF) {
		err = d.explain(err)
	}
	return n, err
}

func (d *decompressor) explain(err error) error {
	if input, ok := errors.AsType[inputError](err); ok {
		return input.error
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		if d.isGrowing() {
			return io.EOF
		}
		return fault.Data("the " + d.name + " stream is truncated")
	}
	return fault.Data("the " + d.name + " stream is damaged: " + err.Error())
}

// close does not wait, since a read that was abandoned may still block on a pipe.
func (d *decompressor) close() {
	go func() {
		d.mutex.Lock()
		defer d.mutex.Unlock()
		if d.release != nil {
			d.release()
		}
	}()
}
