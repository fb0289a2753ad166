//go:build unix

package fsys

import (
	"errors"
	"math"
	"os"
	"syscall"
)

// openNameless creates a file and unlinks it at once.
func openNameless(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	if err := os.Remove(path); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err == nil {
		err = errors.Join(dir.Sync(), dir.Close())
	}
	// A folder may be writable yet not readable, and some file systems cannot sync one.
	if errors.Is(err, os.ErrPermission) || errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}

// errLocked is how lock says that another process has the lock.
const errLocked = syscall.EWOULDBLOCK

func (f *File) lock() error { return syscall.Flock(int(f.file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) }

// WhileLocked runs a change that renames or removes the locked file, and then closes the file.
// In that order no other run can take the lock in between.
func (f *File) WhileLocked(change func() error) error {
	defer f.Drop()
	return change()
}

// IsClosedPipe reports whether err says that the reader has gone.
func IsClosedPipe(err error) bool { return errors.Is(err, syscall.EPIPE) }

// CopyPermissions gives the file the permissions and, as far as this user may, the owner of another.
func (f *File) CopyPermissions(other os.FileInfo) {
	if stat, ok := other.Sys().(*syscall.Stat_t); ok {
		if err := f.file.Chown(int(stat.Uid), int(stat.Gid)); err != nil {
			// Only root may give a file away, but a member of the group may still set the group.
			_ = f.file.Chown(-1, int(stat.Gid))
		}
	}
	_ = f.file.Chmod(other.Mode().Perm()) // Some file systems have no permissions.
}

// MaxOpenFiles returns how many files and connections the process may have open.
func MaxOpenFiles() int {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		return math.MaxInt32
	}
	return int(min(limit.Cur, math.MaxInt32))
}
