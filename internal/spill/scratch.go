package spill

import (
	"bufio"
	"context"
	"fmt"

	"tsthin/internal/fsys"
)

// TempError words a failure of a temporary file, with a hint at --temp-dir. It returns nil for nil.
func TempError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("temporary file: %w (--temp-dir chooses the folder)", err)
}

// scratch is a temporary file that one goroutine appends to and reads at offsets. Writes must be flushed before they are read.
// The file is opened on first use. After the first failure, reads and writes do nothing.
type scratch struct {
	ctx    context.Context
	budget *Budget
	file   *fsys.File
	writer *bufio.Writer
	size   int64
	err    error
}

func (s *scratch) write(data []byte) {
	if s.file == nil && s.err == nil {
		s.file, s.err = s.budget.FS.Temp(s.budget.TempDir)
		s.writer = bufio.NewWriterSize(s.file, 256<<10)
	}
	if s.err == nil {
		_, s.err = s.writer.Write(data)
	}
	s.size += int64(len(data))
}

func (s *scratch) flush() error {
	if s.err == nil && s.writer != nil {
		s.err = s.writer.Flush()
	}
	return s.failure()
}

func (s *scratch) readAt(data []byte, offset int64) {
	if s.err == nil {
		_, s.err = s.file.ReadAt(data, offset)
	}
}

func (s *scratch) failure() error {
	if s.err != nil {
		return TempError(s.err)
	}
	return context.Cause(s.ctx)
}

func (s *scratch) close() {
	if s.file != nil {
		s.file.Drop()
	}
}
