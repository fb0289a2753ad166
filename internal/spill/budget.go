// Package spill keeps buffered rows within a memory budget by moving them to temporary files.
package spill

import (
	"bufio"
	"context"
	"fmt"

	"github.com/dustin/go-humanize"

	"tsthin/internal/fault"
	"tsthin/internal/fsys"
)

// Budget is the memory that all buffers of a run share. One goroutine uses it at a time.
type Budget struct {
	Limit   int64
	TempDir string
	FS      fsys.FS

	used, required, pinned int64
}

// Require reserves bytes for what cannot be spilled. Rows that were sorted in memory cannot make way, and count against it too.
func (b *Budget) Require(bytes int64, what string) error {
	if b.required+b.pinned+bytes > b.Limit {
		return fault.Data(fmt.Sprintf("%s needs more than the %s of --memory; raise it", what, humanize.IBytes(uint64(b.Limit))))
	}
	b.used, b.required = b.used+bytes, b.required+bytes
	return nil
}

// Release undoes Require.
func (b *Budget) Release(bytes int64) { b.used, b.required = b.used-bytes, b.required-bytes }

// ReleaseRequired undoes every Require.
func (b *Budget) ReleaseRequired() { b.Release(b.required) }

// share is one buffer's part of the budget.
type share struct {
	budget        *Budget
	held, ceiling int64
}

// grow reserves bytes, or tells its owner to spill. A small floor is always
// granted, so that a buffer makes headway when others hold the whole budget.
func (s *share) grow(bytes int64) bool {
	floor := min(s.budget.Limit/16, 8<<20)
	if s.held > floor && (s.held+bytes > s.ceiling || s.budget.used+bytes > s.budget.Limit) {
		return false
	}
	s.force(bytes)
	return true
}

func (s *share) force(bytes int64) {
	s.held += bytes
	s.budget.used += bytes
}

// TempError adds the flag that helps to a failure of a temporary file.
func TempError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("temporary file: %w (--temp-dir chooses the folder)", err)
}

// scratch is a temporary file that is appended to and read at offsets. It is opened on first use.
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
		if s.file, s.err = s.budget.FS.Temp(s.budget.TempDir); s.err == nil {
			s.writer = bufio.NewWriterSize(s.file, 256<<10)
		}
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

func (s *scratch) readAt(data []byte, offset int64) bool {
	if s.err == nil {
		_, s.err = s.file.ReadAt(data, offset)
	}
	return s.err == nil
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
