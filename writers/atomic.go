package writers

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"tsthin/internal/fsys"
)

var errBusy = errors.New("another tsthin is writing there")

// claim creates a locked file. One that a killed run left behind is replaced; one that is locked is errBusy.
func claim(files fsys.FS, path string, perm fs.FileMode) (*fsys.File, error) {
	for range 8 {
		file, err := files.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, perm)
		left := errors.Is(err, fs.ErrExist)
		if left {
			if file, err = openToLock(files, path); errors.Is(err, fs.ErrNotExist) {
				continue
			}
		}
		if err != nil {
			return nil, err
		}
		granted, err := file.TryLock()
		// Its last owner may have moved it away between our opening and our locking it.
		own, _ := file.OS().Stat()
		named, _ := os.Stat(path)
		switch isNamed := os.SameFile(own, named); {
		case err != nil:
			file.Drop()
			if isNamed && !left {
				_ = files.Remove(path) // If it stays, the next run removes it.
			}
			return nil, fmt.Errorf("it cannot be locked: %w", causeOf(err))
		case !granted:
			file.Drop()
			return nil, errBusy
		case !isNamed:
			file.Drop()
		case !left:
			return file, nil
		default:
			if err := file.WhileLocked(func() error { return files.Remove(path) }); err != nil {
				return nil, err
			}
		}
	}
	return nil, errBusy
}

// openToLock opens for writing, which a lock on NFS needs. A file that may only be read can still be locked elsewhere.
func openToLock(files fsys.FS, path string) (*fsys.File, error) {
	file, err := files.OpenFile(path, os.O_RDWR, 0)
	if errors.Is(err, fs.ErrPermission) {
		return files.Open(path)
	}
	return file, err
}

// AtomicFile is written beside its target, and takes the target's place when it is whole.
type AtomicFile struct {
	files        fsys.FS
	path, hidden string
	file         *fsys.File
	unsynced     int
}

// Create starts the file that will replace the one at path, after following links, and have its permissions.
func Create(files fsys.FS, path string) (*AtomicFile, error) {
	target, err := resolve(path)
	if err != nil {
		return nil, cannotWrite(path, err)
	}
	name := filepath.Base(target)
	if len(name) > 200 {
		name = fmt.Sprintf("%x", sha256.Sum256([]byte(name)))
	}
	f := &AtomicFile{files: files, path: target, hidden: filepath.Join(filepath.Dir(target), "."+name+".tsthin-part")}
	old, statErr := os.Stat(target)
	perm := fs.FileMode(0o666)
	if statErr == nil {
		perm = 0o600
	}
	if f.file, err = claim(files, f.hidden, perm); err != nil {
		return nil, cannotWrite(path, err)
	}
	if statErr == nil {
		f.file.Resemble(old)
	}
	return f, nil
}

// cannotWrite names the user's path in place of a hidden one.
func cannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", path, causeOf(err))
}

// causeOf leaves out the path that an error names.
func causeOf(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

// syncEvery lets the disk work while the run does.
const syncEvery = 16 << 20

func (f *AtomicFile) Write(data []byte) (int, error) {
	n, err := f.file.Write(data)
	if f.unsynced += n; f.unsynced >= syncEvery {
		f.file.StartSync()
		f.unsynced = 0
	}
	return n, cannotWrite(f.path, err)
}

// Commit puts the file in place.
func (f *AtomicFile) Commit() error {
	err := f.file.Sync()
	if err == nil {
		err = f.file.WhileLocked(func() error {
			err := f.files.Rename(f.hidden, f.path)
			if err != nil {
				f.remove()
			}
			return err
		})
		f.file = nil
	}
	if err == nil {
		// The new file is in place and whole, so this can no longer be a failed run.
		_ = f.files.SyncDir(filepath.Dir(f.path))
	}
	return cannotWrite(f.path, err)
}

func (f *AtomicFile) remove() {
	_ = f.files.Remove(f.hidden) // If it stays, the next run removes it.
}

// Abort removes the file unless it is committed.
func (f *AtomicFile) Abort() {
	if f.file != nil {
		_ = f.file.WhileLocked(func() error {
			f.remove()
			return nil
		})
		f.file = nil
	}
}

// WriteFile writes a small file whole or not at all.
func WriteFile(files fsys.FS, path string, content []byte) error {
	f, err := Create(files, path)
	if err != nil {
		return err
	}
	defer f.Abort()
	if _, err := f.Write(content); err != nil {
		return err
	}
	return f.Commit()
}
