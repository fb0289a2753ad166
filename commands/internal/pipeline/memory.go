package pipeline

import (
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"tsthin/internal/table"
)

// headroom is for what the budget does not count: blocks being read, rows being encoded, and garbage.
const headroom = 96 << 20

// minGarbage is the part of the headroom that the collector needs, so as not to run all the time.
const minGarbage = 24 << 20

// heapLimit makes the garbage collector keep the heap within the budget.
type heapLimit struct {
	budget  int64
	limit   int64
	mutex   sync.Mutex
	batches int
}

// adjust is called for each batch. The budget does not cover the state of the series,
// so the limit rises with that state. Otherwise the collector would run all the time.
func (h *heapLimit) adjust() {
	const batchesPerLook = 16
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.batches++
	if h.batches%batchesPerLook != 1 {
		return
	}
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(samples)
	live := int64(samples[0].Value.Uint64())
	// What is live beyond the buffers is the state of the series. It gets room for garbage in proportion.
	seriesState := max(live-h.budget-(headroom-minGarbage), 0)
	moreGarbage := seriesState/4 + min(seriesState/2, minGarbage)
	limit := h.budget + headroom + seriesState + moreGarbage
	if limit > h.limit {
		h.limit = limit
		debug.SetMemoryLimit(limit)
	}
}

// adjustForBatch is adjust as a step of a pass.
func (h *heapLimit) adjustForBatch(*table.Batch) error {
	h.adjust()
	return nil
}
