package readers

import (
	"sync"
	"sync/atomic"

	"tsthin/readers/internal/format"
)

// sharedCursor is a cursor that is closed when its last reference is released. The scan has one reference, and so has each
// batch that may still read records from the file. retain and release may be called concurrently.
type sharedCursor struct {
	format.Cursor
	references atomic.Int32
}

func (c *sharedCursor) retain() { c.references.Add(1) }

func (c *sharedCursor) release() {
	if c.references.Add(-1) == 0 {
		c.Close()
	}
}

// openCursors holds a scan's own reference to each of its cursors. Its methods may be called concurrently.
type openCursors struct {
	mutex   sync.Mutex
	cursors map[*sharedCursor]bool // nil once the scan is over
}

func newOpenCursors() *openCursors { return &openCursors{cursors: map[*sharedCursor]bool{}} }

// add takes charge of a cursor. If the scan is over, it closes the cursor and returns nil.
func (o *openCursors) add(cursor format.Cursor) *sharedCursor {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.cursors == nil {
		cursor.Close()
		return nil
	}
	shared := &sharedCursor{Cursor: cursor}
	shared.retain()
	o.cursors[shared] = true
	return shared
}

func (o *openCursors) release(cursor *sharedCursor) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.cursors[cursor] {
		delete(o.cursors, cursor)
		cursor.release()
	}
}

// releaseAll releases the remaining cursors at the end of the scan. No cursor can be added afterwards.
func (o *openCursors) releaseAll() {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for cursor := range o.cursors {
		cursor.release()
	}
	o.cursors = nil
}
