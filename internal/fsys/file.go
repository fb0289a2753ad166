package fsys

import (
	"errors"
	"io"
	"os"
)

// File is an open file. Like an os.File it may be used concurrently, and it keeps no buffer that it is given.
type File struct {
	file *os.File
	fs   FS
}

func (f *File) Read(p []byte) (int, error) {
	if err := f.fs.before("read", f.file.Name()); err != nil {
		return 0, err
	}
	return f.file.Read(p)
}

// ReadAt implements io.ReaderAt.
func (f *File) ReadAt(p []byte, offset int64) (int, error) {
	if err := f.fs.before("read", f.file.Name()); err != nil {
		return 0, err
	}
	return f.file.ReadAt(p, offset)
}

func (f *File) Write(p []byte) (int, error) {
	if err := f.fs.before("write", f.file.Name()); err != nil {
		return 0, err
	}
	return f.file.Write(p)
}

// WriteAt implements io.WriterAt.
func (f *File) WriteAt(p []byte, offset int64) (int, error) {
	if err := f.fs.before("write", f.file.Name()); err != nil {
		return 0, err
	}
	return f.file.WriteAt(p, offset)
}

// Sync is os.File.Sync.
func (f *File) Sync() error {
	if err := f.fs.before("sync", f.file.Name()); err != nil {
		return err
	}
	return f.file.Sync()
}

// Empty drops all that was written.
func (f *File) Empty() error {
	if err := f.fs.before("truncate", f.file.Name()); err != nil {
		return err
	}
	if _, err := f.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	return f.file.Truncate(0)
}

// TryLock takes a lock that lasts until the file is closed or the process ends. It returns false if another run has it.
// On NFS the file must be open for writing. If the file system does not support locks, the result is true.
func (f *File) TryLock() (bool, error) {
	err := f.fs.before("lock", f.file.Name())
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
	return errors.Join(f.fs.before("close", f.file.Name()), f.file.Close())
}

// Drop closes a file that was only read, or whose content no longer matters, and ignores any failure.
func (f *File) Drop() { _ = f.file.Close() }

// OS returns the underlying file, for questions about its mode and identity. Do not read or write through it.
func (f *File) OS() *os.File { return f.file }
