package source

import (
	"errors"
	"io"
	"iter"
	"slices"

	"tsthin/internal/store"
)

// Stream is one reading of a source. Calls of Read and ReadMore must not overlap. At may be read concurrently.
type Stream struct {
	io.Reader
	At *io.SectionReader // the same bytes; nil if they cannot be read at offsets

	fill    fillFunc
	closers []func()
	file    store.Reader // nil for a pipe or a copy
	whole   store.Span   // the part of file that is read
}

// ExpectAll says that the stream will be read to its end, so that a remote file can be downloaded ahead.
func (s *Stream) ExpectAll() { s.Expect(slices.Values([][]store.Span{{s.whole}})) }

// Expect is ExpectAll for a stream of which only some spans will be read, as store.Reader describes them.
func (s *Stream) Expect(stages iter.Seq[[]store.Span]) {
	if s.file != nil {
		s.file.Expect(stages)
	}
}

// Stop says why ReadMore returned.
type Stop uint8

const (
	// Filled means that the data has the size that was asked for.
	Filled Stop = iota
	// Paused means that the next read may wait for long, so the caller should act on the data that it has.
	Paused
	// Ended means that the stream has no more bytes.
	Ended
)

// ReadMore appends to data until it is size bytes long, or the stream pauses or ends.
func (s *Stream) ReadMore(data []byte, size int) ([]byte, Stop, error) {
	data = slices.Grow(data, size-len(data))
	n, stop, err := s.fill(s.Reader, data[len(data):size])
	data = data[:len(data)+n]
	if errors.Is(err, io.EOF) {
		return data, Ended, nil
	}
	return data, stop, err
}

// Close releases the stream's file and decoders.
func (s *Stream) Close() {
	for _, release := range s.closers {
		release()
	}
}

// fillFunc reads into room. It is the one thing in which a live source differs from any other.
type fillFunc func(reader io.Reader, room []byte) (int, Stop, error)

// fillWhole waits until room is full, so that blocks are large and do not depend on timing.
func fillWhole(reader io.Reader, room []byte) (int, Stop, error) {
	n, err := readAtLeast(reader, room, len(room))
	return n, Filled, err
}

// fillWithArrived waits for one byte only. It reports Paused even if room is full, since the next read may still block.
func fillWithArrived(reader io.Reader, room []byte) (int, Stop, error) {
	n, err := readAtLeast(reader, room, min(1, len(room)))
	return n, Paused, err
}

// readAtLeast is like io.ReadAtLeast, but returns every error unchanged, even an error that comes with enough bytes.
func readAtLeast(reader io.Reader, room []byte, minBytes int) (int, error) {
	done := 0
	for done < minBytes {
		n, err := reader.Read(room[done:])
		done += n
		if err != nil {
			return done, err
		}
	}
	return done, nil
}

// readFunc makes an io.Reader of a function.
type readFunc func([]byte) (int, error)

func (f readFunc) Read(data []byte) (int, error) { return f(data) }
