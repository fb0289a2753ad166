package fsys

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// FS is the real file system. Its zero value is ready to use, and its methods may be called concurrently.
type FS struct {
	// Before, if set, is called before each operation and may fail it. It must be safe for concurrent calls.
	Before func(operation, path string) error
}

// before runs the hook, and reports its error as the operating system would.
func (s FS) before(operation, path string) error {
	if s.Before == nil {
		return nil
	}
	if err := s.Before(operation, path); err != nil {
		return &fs.PathError{Op: operation, Path: path, Err: err}
	}
	return nil
}

// Open opens a file or folder for reading.
func (s FS) Open(path string) (*File, error) { return s.OpenFile(path, os.O_RDONLY, 0) }

// OpenFile is os.OpenFile.
func (s FS) OpenFile(path string, flag int, perm fs.FileMode) (*File, error) {
	if err := s.before("open", path); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, flag, perm)
	if err != nil {
		return nil, err
	}
	return s.Wrap(file), nil
}

// Wrap returns a File for one that is already open, such as stdout.
func (s FS) Wrap(file *os.File) *File { return &File{file: file, fs: s} }

// ReadDir is os.ReadDir.
func (s FS) ReadDir(path string) ([]fs.DirEntry, error) {
	if err := s.before("list", path); err != nil {
		return nil, err
	}
	return os.ReadDir(path)
}

// Stat is os.Stat.
func (s FS) Stat(path string) (fs.FileInfo, error) {
	if err := s.before("stat", path); err != nil {
		return nil, err
	}
	return os.Stat(path)
}

// Rename is os.Rename.
func (s FS) Rename(from, to string) error {
	if err := s.before("rename", to); err != nil {
		return err
	}
	return os.Rename(from, to)
}

// Remove removes a file or an empty folder, if it is there.
func (s FS) Remove(path string) error {
	if err := s.before("remove", path); err != nil {
		return err
	}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// RemoveAll is os.RemoveAll.
func (s FS) RemoveAll(path string) error {
	if err := s.before("remove", path); err != nil {
		return err
	}
	return os.RemoveAll(path)
}

// MkdirAll is os.MkdirAll.
func (s FS) MkdirAll(path string) error {
	if err := s.before("mkdir", path); err != nil {
		return err
	}
	return os.MkdirAll(path, 0o777)
}

// SyncDir makes the renames in a folder last through a power cut.
func (s FS) SyncDir(path string) error {
	if err := s.before("sync", path); err != nil {
		return err
	}
	return syncDir(path)
}

// Temp opens a file that has no name, so that it vanishes when it is closed or the process ends.
func (s FS) Temp(dir string) (*File, error) {
	if dir == "" {
		dir = os.TempDir()
	}
	path := filepath.Join(dir, "tsthin-"+rand.Text())
	if err := s.before("open", path); err != nil {
		return nil, err
	}
	file, err := openNameless(path)
	if err != nil {
		return nil, err
	}
	return s.Wrap(file), nil
}
