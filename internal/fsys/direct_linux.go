package fsys

import "golang.org/x/sys/unix"

// BypassCache turns direct I/O on or off, and reports whether it is now on. Not all file systems have it.
// While it is on, a read or write whose address, offset or size is not whole disk blocks may fail with EINVAL.
func (f *File) BypassCache(on bool) bool {
	flags := 0
	if on {
		flags = unix.O_DIRECT
	}
	_, err := unix.FcntlInt(f.file.Fd(), unix.F_SETFL, flags)
	return on && err == nil
}
