package writers

import (
	"bufio"
	"sync/atomic"

	"tsthin/writers/internal/encode"
)

// single is a target that is one file or stream. Rows pass through backlog, file and buffered to the outlet.
type single struct {
	backlog    backlog
	file       encode.File
	buffered   *bufio.Writer
	outlet     outlet
	discarding atomic.Bool // set while the file of an earlier attempt is being closed
}

// Write is what buffered writes to. A compressor may call it from a goroutine of its own.
func (s *single) Write(data []byte) (int, error) {
	if s.discarding.Load() {
		return len(data), nil
	}
	return s.outlet.Write(data)
}

func (s *single) begin(a *Attempt) error {
	if s.file != nil {
		// Closing waits for the goroutines of a compressor, which must not write after the retraction.
		s.discarding.Store(true)
		_ = s.file.Close()
		s.discarding.Store(false)
		if err := s.outlet.retract(); err != nil {
			return err
		}
	}
	s.backlog.clear()
	s.buffered = bufio.NewWriterSize(s, 128<<10)
	s.file = a.format.NewFile(s.buffered, 0)
	return nil
}

func (s *single) write(rows, _ Encoded) error {
	if rows.ColumnRows == 0 {
		return s.backlog.offer(s, rows)
	}
	_, err := s.file.Write(rows)
	return err
}

func (s *single) isEnough(rows Encoded) bool { return len(rows.Bytes()) > s.file.WantedBytes() }

func (s *single) take(rows Encoded) (int, error) { return s.file.Write(rows) }

func (s *single) flush() error {
	if err := s.file.Flush(); err != nil {
		return err
	}
	return s.buffered.Flush()
}

func (s *single) commit() (notes []string, err error) {
	if err := s.backlog.drain(s, Encoded{}); err != nil {
		return nil, err
	}
	if err := s.file.Close(); err != nil {
		return nil, err
	}
	if err := s.buffered.Flush(); err != nil {
		return nil, err
	}
	return nil, s.outlet.Commit()
}

// canRetract gives the same answer at any number of threads.
func (s *single) canRetract() bool {
	if lagging, ok := s.file.(encode.Lagging); ok {
		lagging.Settle()
	}
	return s.outlet.canRetract()
}

func (s *single) abort() { s.outlet.Abort() }
