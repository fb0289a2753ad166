package writers

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"sync/atomic"

	"tsthin/internal/fsys"
	"tsthin/writers/internal/encode"
)

// feeder gathers rows until a file wants them.
type feeder struct{ waiting Encoded }

// feed offers rows to take until they run out or, unless they are the last, until they are not enough.
func (f *feeder) feed(rows Encoded, last bool, enough func(Encoded) bool, take func(Encoded) (int, error)) error {
	if f.waiting.Len() > 0 {
		f.waiting.Append(rows)
		rows = f.waiting
	}
	before := rows.Len()
	for rows.Len() > 0 && (last || enough(rows)) {
		taken, err := take(rows)
		if err != nil {
			return err
		}
		rows = rows.Slice(taken, rows.Len())
	}
	if rows.Len() < before || f.waiting.Len() == 0 {
		f.waiting.Reset()
		f.waiting.Append(rows)
	}
	return nil
}

// outlet is where the bytes of a single output go.
type outlet interface {
	io.Writer
	canRetract() bool
	retract() error
	Commit() error
	Abort()
}

// single is a target that is one file or stream.
type single struct {
	outlet
	feeder
	buffered *bufio.Writer
	file     encode.File
	shut     atomic.Bool
}

func (s *single) Write(data []byte) (int, error) {
	if s.shut.Load() {
		return len(data), nil
	}
	return s.outlet.Write(data)
}

func (s *single) begin(a *Attempt) error {
	if s.file != nil {
		// Closing waits for the goroutines of a compressor, which must not write after the retraction.
		s.shut.Store(true)
		_ = s.file.Close()
		s.shut.Store(false)
		if err := s.retract(); err != nil {
			return err
		}
	}
	s.waiting.Reset()
	s.buffered = bufio.NewWriterSize(s, 128<<10)
	s.file = a.format.NewFile(s.buffered, 0)
	return nil
}

func (s *single) write(rows, _ Encoded) error {
	return s.feed(rows, false, func(rows Encoded) bool { return len(rows.Bytes()) > s.file.Appetite() }, s.file.Write)
}

func (s *single) flush() error {
	if err := s.file.Flush(); err != nil {
		return err
	}
	return s.buffered.Flush()
}

func (s *single) commit() (notes []string, err error) {
	if err := s.feed(Encoded{}, true, nil, s.file.Write); err != nil {
		return nil, err
	}
	if err := s.file.Close(); err != nil {
		return nil, err
	}
	if err := s.buffered.Flush(); err != nil {
		return nil, err
	}
	return nil, s.Commit()
}

type replacement struct{ *AtomicFile }

func (r replacement) canRetract() bool { return true }
func (r replacement) retract() error   { return cannotWrite(r.path, r.file.Empty()) }

// StdoutCap is how much of a stream is held back in case the run has to start over.
const StdoutCap = 16 << 20

// stream is stdout, a device or a FIFO.
type stream struct {
	ctx    context.Context
	file   *fsys.File
	name   string
	owned  bool
	held   [][]byte
	size   atomic.Int64
	limit  int64
	before func() // called before the first byte goes out
}

func (s *stream) canRetract() bool { return s.size.Load() <= s.limit }

func (s *stream) retract() error {
	s.held = nil
	s.size.Store(0)
	return nil
}

func (s *stream) Write(data []byte) (int, error) {
	if s.size.Add(int64(len(data))) <= s.limit {
		s.held = append(s.held, bytes.Clone(data))
		return len(data), nil
	}
	s.held = append(s.held, data)
	return len(data), s.release()
}

func (s *stream) release() error {
	if s.before != nil {
		s.before()
		s.before = nil
	}
	held := s.held
	s.held = nil
	for _, data := range held {
		if _, err := fsys.Interruptible(s.ctx, func() (int, error) { return s.file.Write(data) }); err != nil {
			return cannotWrite(s.name, err)
		}
	}
	return nil
}

func (s *stream) Commit() error { return s.release() }

func (s *stream) Abort() {
	if s.owned {
		s.file.Drop()
	}
}
