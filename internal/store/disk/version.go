package disk

import (
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"iter"
	"os"
	"sync/atomic"

	"tsthin/internal/fsys"
	"tsthin/internal/store"
)

// version implements store.Version. It opens its file anew for each reading.
type version struct {
	files fsys.FS
	name  string
	info  fs.FileInfo
	stdin *fsys.File // set if the file is the standard input, which has no path to open it by

	// The checksum covers the version's first and last bytes, and is taken at the first Open.
	// It tells a file that grew from one that was rewritten.
	checksum    uint32
	hasChecksum bool

	hasGrown atomic.Bool
}

// Pin implements store.Store.
func (s Store) Pin(path string, info fs.FileInfo, _ int) store.Version {
	return &version{files: s.FS, name: path, info: info}
}

// PinStdin is Pin for a regular file that the standard input is redirected from. name is for messages.
func PinStdin(stdin *fsys.File, name string, info fs.FileInfo) store.Version {
	return &version{name: name, info: info, stdin: stdin}
}

func (v *version) Open(store.Access) (store.Reader, error) {
	r := reader{version: v, file: v.stdin}
	if v.stdin == nil {
		var err error
		r.file, err = v.files.Open(v.name)
		if err != nil {
			return nil, err
		}
	}
	if err := v.checkOpened(r); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// checkOpened fails unless the open file is the pinned one, either unchanged or with more bytes at its end.
func (v *version) checkOpened(r reader) error {
	now, err := r.file.OS().Stat()
	switch {
	case err != nil:
		return err
	case v.hasChecksum && v.isUntouched(now):
		return nil
	case !os.SameFile(now, v.info):
		return store.Changed(v.name, "replaced")
	case now.Size() < v.info.Size():
		return store.Changed(v.name, "cut short")
	case now.Size() == v.info.Size() && !v.isUntouched(now):
		return store.Changed(v.name, "rewritten")
	}
	checksum, err := v.checksumEnds(r)
	switch {
	case err != nil:
		return err
	case !v.hasChecksum:
		v.checksum = checksum
		v.hasChecksum = true
	case checksum != v.checksum:
		return store.Changed(v.name, "rewritten")
	}
	if now.Size() > v.info.Size() {
		v.hasGrown.Store(true)
	}
	return nil
}

func (v *version) isUntouched(now fs.FileInfo) bool {
	return os.SameFile(now, v.info) && now.Size() == v.info.Size() && now.ModTime().Equal(v.info.ModTime())
}

// checksumEnds sums the first and last bytes of the version.
func (v *version) checksumEnds(r reader) (uint32, error) {
	const endSize = 256
	var ends [2 * endSize]byte
	size := min(v.info.Size(), endSize)
	for i, offset := range []int64{0, v.info.Size() - size} {
		if _, err := r.ReadAt(ends[i*endSize:][:size], offset); err != nil {
			return 0, err
		}
	}
	return crc32.ChecksumIEEE(ends[:]), nil
}

func (v *version) stat() (fs.FileInfo, error) {
	if v.stdin != nil {
		return v.stdin.OS().Stat()
	}
	return v.files.Stat(v.name)
}

func (v *version) Verify() (isLonger bool, err error) {
	now, err := v.stat()
	if err != nil || v.isUntouched(now) {
		return false, err
	}
	// Opening fails for every change but growth.
	r, err := v.Open(store.Random)
	if err != nil {
		return false, err
	}
	r.Close()
	return true, nil
}

func (v *version) HasGrown() bool {
	if !v.hasGrown.Load() {
		now, err := v.stat()
		v.hasGrown.Store(err == nil && now.Size() > v.info.Size())
	}
	return v.hasGrown.Load()
}

// reader implements store.Reader.
type reader struct {
	version *version
	file    *fsys.File
}

func (r reader) ReadAt(data []byte, offset int64) (int, error) {
	n, err := r.file.ReadAt(data, offset)
	if errors.Is(err, io.EOF) && n < len(data) {
		return n, store.Changed(r.version.name, "cut short")
	}
	return n, err
}

// Expect leaves it to the operating system to read ahead.
func (reader) Expect(iter.Seq[[]store.Span]) {}

func (r reader) Close() {
	if r.version.stdin == nil {
		r.file.Drop()
	}
}
