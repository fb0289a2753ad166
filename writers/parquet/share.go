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
	var borrowedWork sync.WaitGroup
	for i, p := range pages {
		var borrowed *chunkEncoder
		if i < len(pages)-1 {
			borrowed = w.borrowIdle()
		}
		if borrowed == nil {
			w.encodeDataPage(&w.pages[i], c, p, s)
			continue
		}
		borrowedWork.Go(func() {
			borrowed.encodeDataPage(&w.pages[i], c, p, s)
			borrowed.release()
		})
	}
	borrowedWork.Wait()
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

// release makes an encoder idle. It first drops any buffers that have grown unusually large, as after a very long row.
func (w *chunkEncoder) release() {
	const usualSize = 4 * pageSize
	if cap(w.body) > usualSize {
		w.body = nil
		w.trial.compressed = nil
	}
	pageBytes := 0
	for _, p := range w.pages[:cap(w.pages)] {
		pageBytes += cap(p.compressed)
	}
	if pageBytes > usualSize {
		w.pages = nil
	}
	w.idle <- w
}
