//go:build windows

package fsys

import (
	"errors"
	"math"
	"os"

	"golang.org/x/sys/windows"
)

func openNameless(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}

// Windows cannot sync a folder; NTFS journals renames by itself.
func syncDir(string) error { return nil }

// errLocked is how lock says that another process has the lock.
const errLocked = windows.ERROR_LOCK_VIOLATION

func (f *File) lock() error {
	// A lock on Windows keeps others from reading its range, so the range lies beyond any content.
	farPastTheEnd := windows.Overlapped{OffsetHigh: 1 << 30}
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	return windows.LockFileEx(windows.Handle(f.file.Fd()), flags, 0, 1, 0, &farPastTheEnd)
}

// WhileLocked closes the locked file, and then runs a change that renames or removes it.
// Windows allows no such change to an open file.
func (f *File) WhileLocked(change func() error) error {
	f.Drop()
	return change()
}

// IsClosedPipe reports whether err says that the reader has gone.
func IsClosedPipe(err error) bool {
	return errors.Is(err, windows.ERROR_BROKEN_PIPE) || errors.Is(err, windows.ERROR_NO_DATA)
}

// CopyPermissions leaves the file with the permissions of its folder, as Windows does.
func (f *File) CopyPermissions(os.FileInfo) {}

// MaxOpenFiles returns how many files and connections the process may have open.
func MaxOpenFiles() int { return math.MaxInt32 }
