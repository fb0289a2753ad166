package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"tsthin/internal/fsys"
	"tsthin/internal/store"
)

// errTryAgain means that the path is free now, or names another file than it did a moment ago.
var errTryAgain = errors.New("the locked file has changed")

// createLocked creates a file and locks it. It replaces a file that a killed run left behind,
// and returns store.ErrBusy for one that a living run has locked.
func createLocked(files fsys.FS, path string, perm fs.FileMode) (*fsys.File, error) {
	const tries = 8
	for range tries {
		file, err := tryCreateLocked(files, path, perm)
		if !errors.Is(err, errTryAgain) {
			return file, err
		}
	}
	return nil, store.ErrBusy
}

func tryCreateLocked(files fsys.FS, path string, perm fs.FileMode) (*fsys.File, error) {
	file, err := files.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, perm)
	existed := errors.Is(err, fs.ErrExist)
	if existed {
		file, err = openToLock(files, path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, errTryAgain
		}
	}
	if err != nil {
		return nil, err
	}
	granted, err := file.TryLock()
	// The file's last owner may have moved it away between the opening and the locking.
	isInPlace := isAtPath(files, file, path)
	switch {
	case err != nil:
		file.Drop()
		if isInPlace && !existed {
			_ = files.Remove(path) // If it stays, the next run removes it.
		}
		return nil, fmt.Errorf("it cannot be locked: %w", fsys.WithoutPath(err))
	case !granted:
		file.Drop()
		return nil, store.ErrBusy
	case !isInPlace:
		file.Drop()
		return nil, errTryAgain
	case existed:
		// Nobody had it locked, so its owner was killed.
		if err := removeLocked(files, file, path); err != nil {
			return nil, err
		}
		return nil, errTryAgain
	}
	return file, nil
}

// openToLock opens a file for writing, which a lock on NFS needs.
// Failing that it opens the file for reading, which is enough on other file systems.
func openToLock(files fsys.FS, path string) (*fsys.File, error) {
	file, err := files.OpenFile(path, os.O_RDWR, 0)
	if errors.Is(err, fs.ErrPermission) {
		return files.Open(path)
	}
	return file, err
}

// isAtPath reports whether path is known to name the open file.
func isAtPath(files fsys.FS, file *fsys.File, path string) bool {
	opened, err := file.OS().Stat()
	if err != nil {
		return false
	}
	named, err := files.Stat(path)
	return err == nil && os.SameFile(opened, named)
}

// removeLocked removes a locked file and closes it.
func removeLocked(files fsys.FS, file *fsys.File, path string) error {
	return file.WhileLocked(func() error { return files.Remove(path) })
}
