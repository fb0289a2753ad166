package parquet

import (
	"slices"
	"sync"
)

// appendDataPages encodes the pages of a chunk. It shares them with any encoders that are idle,
// so that one core is not left alone with the last chunk of a file.
func (w *chunkEncoder) appendDataPages(c *chunk, s scheme) error {
	pages := c.cutPages(s)
	w.pages = slices.Grow(w.pages[:0], len(pages))[:len(pages)]
	var helping sync.WaitGroup
	for i, p := range pages {
		var helper *chunkEncoder
		if i < len(pages)-1 {
			helper = w.borrowIdle()
		}
		if helper == nil {
			w.encodeDataPage(&w.pages[i], c, p, s)
			continue
		}
		helping.Go(func() {
			helper.encodeDataPage(&w.pages[i], c, p, s)
			helper.release()
		})
	}
	helping.Wait()
	for i := range w.pages {
		if err := c.appendPage(&w.pages[i]); err != nil {
			return err
		}
	}
	return nil
}

// borrowIdle returns an encoder that has no work, or nil.
func (w *chunkEncoder) borrowIdle() *chunkEncoder {
	select {
	case other := <-w.idle:
		return other
	default:
		return nil
	}
}

// release makes an encoder idle. It lets go of what a very long row has needed.
func (w *chunkEncoder) release() {
	const usualSize = 4 * pageSize
	if cap(w.body) > usualSize {
		w.body = nil
		w.trial.compressed = nil
	}
	kept := 0
	for _, p := range w.pages[:cap(w.pages)] {
		kept += cap(p.compressed)
	}
	if kept > usualSize {
		w.pages = nil
	}
	w.idle <- w
}
