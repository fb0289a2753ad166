package source

import (
	"sync"

	"tsthin/internal/fsys"
)

// diskCopy is a temporary file that is written in the background, so that the pipe can be read meanwhile.
// Its methods must not overlap, but for readAt once it is flushed.
type diskCopy struct {
	file    *fsys.File
	pending []byte // not yet handed to a write
	spare   []byte // belongs to the write that is under way
	writing sync.WaitGroup
	err     error // of a write; to be read once that is done
}

const copyWriteSize = 1 << 20

// add may return the failure of an earlier write.
func (c *diskCopy) add(data []byte) error {
	c.pending = append(c.pending, data...)
	if len(c.pending) < copyWriteSize {
		return nil
	}
	return c.startWrite()
}

func (c *diskCopy) startWrite() error {
	c.writing.Wait()
	if c.err != nil || len(c.pending) == 0 {
		return c.err
	}
	c.pending, c.spare = c.spare, c.pending
	c.pending = c.pending[:0]
	c.writing.Go(func() { _, c.err = c.file.Write(c.spare) })
	return nil
}

func (c *diskCopy) flush() error {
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
