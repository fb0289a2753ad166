package source

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"sync/atomic"

	"tsthin/internal/fsys"
)

// version is what a regular file was when the run found it. Only the bytes that it had then are read.
type version struct {
	info fs.FileInfo

	// The checksum covers the first and last bytes. It tells a file that grew from one that was rewritten.
	checksum    uint32
	hasChecksum bool

	grew        atomic.Bool
	tookUnended atomic.Bool // a last record with no line end was read as a whole one
}

// ErrGrew means that a record which was read as the file's last has since got more bytes.
var ErrGrew = errors.New("the file grew")

// changed is the error for a file that cannot be trusted any more.
func (s *Source) changed(how string) error {
	return fmt.Errorf("%s was %s while it was read; run again once it is written", s.Name, how)
}

// checksumEnds sums the first and last bytes of the part of the file that is read.
func (s *Source) checksumEnds(file *fsys.File) (uint32, error) {
	const endSize = 256
	var ends [2 * endSize]byte
	size := min(s.size, endSize)
	for i, offset := range []int64{0, s.size - size} {
		_, err := file.ReadAt(ends[i*endSize:][:size], s.start+offset)
		if errors.Is(err, io.EOF) {
			return 0, s.changed("cut short")
		}
		if err != nil {
			return 0, err
		}
	}
	return crc32.ChecksumIEEE(ends[:]), nil
}

func (v *version) isUntouched(now fs.FileInfo) bool {
	return os.SameFile(now, v.info) && now.Size() == v.info.Size() && now.ModTime().Equal(v.info.ModTime())
}

// checkOpened fails unless an open file is the one that was found, or that one with more bytes at its end.
func (s *Source) checkOpened(file *fsys.File) error {
	v := &s.version
	now, err := file.OS().Stat()
	switch {
	case err != nil:
		return err
	case v.hasChecksum && v.isUntouched(now):
		return nil
	case !os.SameFile(now, v.info):
		return s.changed("replaced")
	case now.Size() < v.info.Size():
		return s.changed("cut short")
	case now.Size() == v.info.Size() && !v.isUntouched(now):
		return s.changed("rewritten")
	}
	checksum, err := s.checksumEnds(file)
	switch {
	case err != nil:
		return err
	case !v.hasChecksum:
		v.checksum = checksum
		v.hasChecksum = true
	case checksum != v.checksum:
		return s.changed("rewritten")
	}
	if now.Size() > v.info.Size() {
		v.grew.Store(true)
	}
	return nil
}

func (s *Source) stat() (fs.FileInfo, error) {
	if s.stdin != nil {
		return s.stdin.OS().Stat()
	}
	return s.settings.FS.Stat(s.Name)
}

// Verify fails if the file is no longer the one that was read. It must not run beside a reading.
func (s *Source) Verify() error {
	if s.pipe != nil {
		return nil
	}
	now, err := s.stat()
	if err != nil || s.version.isUntouched(now) {
		return err
	}
	// Opening fails for every change but growth.
	stream, err := s.openFile()
	if err != nil {
		return err
	}
	stream.Close()
	if s.version.tookUnended.Swap(false) {
		return ErrGrew
	}
	return nil
}

// hasGrown reports whether the file is longer than when it was found.
func (s *Source) hasGrown() bool {
	if s.pipe == nil && !s.version.grew.Load() {
		now, err := s.stat()
		s.version.grew.Store(err == nil && now.Size() > s.version.info.Size())
	}
	return s.version.grew.Load()
}

// TakesUnended reports whether a last record with no line end counts as whole. It does not if the file has grown,
// since it was then still being written. If the file grows only later, Verify returns ErrGrew.
func (s *Source) TakesUnended() bool {
	takes := !s.hasGrown()
	s.version.tookUnended.Store(takes)
	return takes
}
