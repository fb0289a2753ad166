package source

import (
	"errors"
	"sync"
	"syscall"
	"time"

	"tsthin/internal/fsys"
)

// diskCopy is a temporary file that is written in the background, so that the pipe can be read meanwhile.
// Calls of its methods must not overlap, except for calls of readAt after a flush.
//
// A copy that will probably not be read bypasses the page cache, as long as the disk keeps up. Filling the cache takes
// processor time. In a virtual machine that returns free memory to its host, it can take several times as long as the job.
type diskCopy struct {
	file    *fsys.File
	pending []byte        // not yet handed to a write
	waited  time.Duration // the total time spent waiting for writes to finish
	writing sync.WaitGroup

	// While a write is under way, only its goroutine may use these.
	inFlight      []byte // the bytes of that write; swaps with pending
	written       int64
	bypassesCache bool
	err           error
}

// copyWriteSize is the size of each write, except for that of a flush. Direct I/O needs whole disk blocks.
const copyWriteSize = 1 << 20

func newDiskCopy(file *fsys.File, willBeRead bool) *diskCopy {
	return &diskCopy{
		file:          file,
		pending:       make([]byte, 0, copyWriteSize),
		inFlight:      make([]byte, 0, copyWriteSize),
		bypassesCache: !willBeRead && file.BypassCache(true),
	}
}

// add appends data to the copy. It may return the failure of an earlier write.
func (c *diskCopy) add(data []byte) error {
	for len(data) > 0 {
		fitting := min(len(data), copyWriteSize-len(c.pending))
		c.pending = append(c.pending, data[:fitting]...)
		data = data[fitting:]
		if len(c.pending) < copyWriteSize {
			break
		}
		if err := c.startWrite(); err != nil {
			return err
		}
	}
	return nil
}

// startWrite waits for the previous write, and then starts to write the pending bytes in the background.
func (c *diskCopy) startWrite() error {
	began := time.Now()
	c.writing.Wait()
	c.waited += time.Since(began)
	if c.err != nil {
		return c.err
	}
	if c.isDiskSlow() {
		c.useCache()
	}
	c.pending, c.inFlight = c.inFlight, c.pending
	c.pending = c.pending[:0]
	c.writing.Go(c.writeInFlight)
	return nil
}

// isDiskSlow reports whether the disk has held up the pipe for longer than the page cache usually would.
func (c *diskCopy) isDiskSlow() bool {
	const grace, perWrite = 50 * time.Millisecond, 500 * time.Microsecond
	return c.waited > grace+time.Duration(c.written/copyWriteSize)*perWrite
}

func (c *diskCopy) useCache() {
	if c.bypassesCache {
		c.bypassesCache = c.file.BypassCache(false)
	}
}

func (c *diskCopy) writeInFlight() {
	_, c.err = c.file.WriteAt(c.inFlight, c.written)
	if c.bypassesCache && errors.Is(c.err, syscall.EINVAL) {
		// Direct I/O needs an aligned buffer. Go aligns a large one to a page, but the file system may ask for more.
		c.useCache()
		_, c.err = c.file.WriteAt(c.inFlight, c.written)
	}
	c.written += int64(len(c.inFlight))
}

// flush makes all that was added readable, at any offset.
func (c *diskCopy) flush() error {
	c.writing.Wait()
	c.useCache()
	if len(c.pending) == 0 {
		return c.err
	}
	if err := c.startWrite(); err != nil {
		return err
	}
	c.writing.Wait()
	return c.err
}

func (c *diskCopy) readAt(data []byte, offset int64) (int, error) {
	if err := c.flush(); err != nil {
		return 0, err
	}
	return c.file.ReadAt(data, offset)
}

func (c *diskCopy) drop() {
	c.writing.Wait()
	c.file.Drop()
}
