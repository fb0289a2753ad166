package pipeline

import (
	"runtime/debug"
	"runtime/metrics"
)

// headroom is for what the budget does not count: blocks being read, rows being encoded, and garbage.
const headroom = 96 << 20

// fitMemoryLimit makes the collector keep the heap within the budget. The
// state of very many series is beyond the budget, and must not make it thrash.
func (r *runner) fitMemoryLimit() {
	if r.batches++; r.batches%16 != 1 {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	size := int64(live[0].Value.Uint64())
	if limit := max(r.Budget.Limit+headroom, size+size/4+max(size-r.Budget.Limit, 0)/2); limit > r.memoryLimit {
		r.memoryLimit = limit
		debug.SetMemoryLimit(limit)
	}
}
