package writers

import (
	"bufio"
	"sync/atomic"

	"tsthin/writers/internal/encode"
)

// singleFile is the target for one file or stream. Rows pass through its first four fields, in order.
type singleFile struct {
	backlog    backlog
	file       encode.File
	buffered   *bufio.Writer
	outlet     outlet
	discarding atomic.Bool // set while the file of an earlier attempt is being closed
}

// Write receives the bytes that leave s.buffered. A compressor may call it from a goroutine of its own.
func (s *singleFile) Write(data []byte) (int, error) {
	if s.discarding.Load() {
		return len(data), nil
	}
	return s.outlet.Write(data)
}

func (s *singleFile) begin(a *Attempt) error {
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

func (s *singleFile) write(rows, _ Encoded) error {
	if rows.ColumnRows == 0 {
		return s.backlog.offer(s, rows)
	}
	// Parquet rows that come as whole columns cannot be sliced, so they bypass the backlog.
	_, err := s.file.Write(rows)
	return err
}

func (s *singleFile) isEnough(rows Encoded) bool { return len(rows.Bytes()) > s.file.WantedBytes() }

func (s *singleFile) take(rows Encoded) (int, error) { return s.file.Write(rows) }

func (s *singleFile) flush() error {
	if err := s.file.Flush(); err != nil {
		return err
	}
	return s.buffered.Flush()
}

func (s *singleFile) commit() (notes []string, err error) {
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

// canRetract first lets a lagging file catch up, so that the answer does not depend on the number of threads.
func (s *singleFile) canRetract() bool {
	if lagging, ok := s.file.(encode.Lagging); ok {
		lagging.Settle()
	}
	return s.outlet.canRetract()
}

func (s *singleFile) abort() { s.outlet.Abort() }
