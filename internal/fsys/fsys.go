// Package fsys is the seam through which all file I/O goes, so that a test can fail any one call.
package fsys

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// FS is the real file system. Its zero value is ready to use.
type FS struct {
	// Before, if set, is asked before each operation and may fail it. Goroutines share it.
	Before func(operation, path string) error
}

func (s FS) ask(operation, path string) error {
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
	if err := s.ask("open", path); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, flag, perm)
	if err != nil {
		return nil, err
	}
	return s.Wrap(file), nil
}

// Wrap puts an open file behind the seam.
func (s FS) Wrap(file *os.File) *File { return &File{file, s} }

// ReadFile is os.ReadFile.
func (s FS) ReadFile(path string) ([]byte, error) {
	if err := s.ask("read", path); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// ReadDir is os.ReadDir.
func (s FS) ReadDir(path string) ([]fs.DirEntry, error) {
	if err := s.ask("list", path); err != nil {
		return nil, err
	}
	return os.ReadDir(path)
}

// Stat is os.Stat.
func (s FS) Stat(path string) (fs.FileInfo, error) {
	if err := s.ask("stat", path); err != nil {
		return nil, err
	}
	return os.Stat(path)
}

// Rename is os.Rename.
func (s FS) Rename(from, to string) error {
	if err := s.ask("rename", to); err != nil {
		return err
	}
	return os.Rename(from, to)
}

// Remove removes a file or an empty folder, if it is there.
func (s FS) Remove(path string) error {
	if err := s.ask("remove", path); err != nil {
		return err
	}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// RemoveAll is os.RemoveAll.
func (s FS) RemoveAll(path string) error {
	if err := s.ask("remove", path); err != nil {
		return err
	}
	return os.RemoveAll(path)
}

// MkdirAll is os.MkdirAll.
func (s FS) MkdirAll(path string) error {
	if err := s.ask("mkdir", path); err != nil {
		return err
	}
	return os.MkdirAll(path, 0o777)
}

// SyncDir makes the renames in a folder last through a power cut.
func (s FS) SyncDir(path string) error {
	if err := s.ask("sync", path); err != nil {
		return err
	}
	return syncDir(path)
}

// Temp opens a file that has no name, and so ends with the process.
func (s FS) Temp(dir string) (*File, error) {
	if dir == "" {
		dir = os.TempDir()
	}
	path := filepath.Join(dir, "tsthin-"+rand.Text())
	if err := s.ask("open", path); err != nil {
		return nil, err
	}
	file, err := openNameless(path)
	if err != nil {
		return nil, err
	}
	return s.Wrap(file), nil
}

// File is an open file.
type File struct {
	file *os.File
	fs   FS
}

func (f *File) Read(p []byte) (int, error) {
	if err := f.fs.ask("read", f.file.Name()); err != nil {
		return 0, err
	}
	return f.file.Read(p)
}

// ReadAt implements io.ReaderAt.
func (f *File) ReadAt(p []byte, offset int64) (int, error) {
	if err := f.fs.ask("read", f.file.Name()); err != nil {
		return 0, err
	}
	return f.file.ReadAt(p, offset)
}

func (f *File) Write(p []byte) (int, error) {
	if err := f.fs.ask("write", f.file.Name()); err != nil {
		return 0, err
	}
	return f.file.Write(p)
}

// WriteAt implements io.WriterAt.
func (f *File) WriteAt(p []byte, offset int64) (int, error) {
	if err := f.fs.ask("write", f.file.Name()); err != nil {
		return 0, err
	}
	return f.file.WriteAt(p, offset)
}

// Sync is os.File.Sync.
func (f *File) Sync() error {
	if err := f.fs.ask("sync", f.file.Name()); err != nil {
		return err
	}
	return f.file.Sync()
}

// Empty drops all that was written.
func (f *File) Empty() error {
	if err := f.fs.ask("truncate", f.file.Name()); err != nil {
		return err
	}
	if _, err := f.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	return f.file.Truncate(0)
}

// TryLock takes a lock that ends with the file or the process, and is false if another run has it.
// On NFS the file must be open for writing. A file system that does not support locks grants it.
func (f *File) TryLock() (bool, error) {
	err := f.fs.ask("lock", f.file.Name())
	if err == nil {
		err = f.lock()
	}
	switch {
	case err == nil || errors.Is(err, errors.ErrUnsupported):
		return true, nil
	case errors.Is(err, errLocked):
		return false, nil
	}
	return false, err
}

// Close closes the file even when it reports a failure.
func (f *File) Close() error {
	return errors.Join(f.fs.ask("close", f.file.Name()), f.file.Close())
}

// Drop closes a file whose content no longer matters.
func (f *File) Drop() { _ = f.file.Close() }

// OS returns the file itself, for what is no I/O: its mode, locks and identity.
func (f *File) OS() *os.File { return f.file }

// Interruptible runs a call that may block for ever, such as a read from a
// pipe, and abandons it when ctx ends. Its buffer must then not be used again.
func Interruptible[T any](ctx context.Context, call func() (T, error)) (T, error) {
	var result T
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		result, err = call()
	}()
	select {
	case <-done:
		return result, err
	case <-ctx.Done():
		var none T
		return none, context.Cause(ctx)
	}
}
