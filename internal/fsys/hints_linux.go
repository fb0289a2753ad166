package fsys

import "golang.org/x/sys/unix"

// WidenPipe asks for a larger pipe buffer, which saves most of the context switches between reader and writer.
func (f *File) WidenPipe() {
	if conn, err := f.file.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, 1<<20) })
	}
}

// StartSync has the kernel start writing the file to disk, so that a later Sync has less to wait for.
func (f *File) StartSync() {
	_ = unix.SyncFileRange(int(f.file.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE)
}

// Prefault has the kernel map a large, fresh buffer in one call, which costs less than a fault for each of its pages.
func Prefault(buffer []byte) { _ = unix.Madvise(buffer, unix.MADV_POPULATE_WRITE) }
