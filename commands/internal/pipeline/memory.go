package pipeline

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// headroom is for what the budget does not count: blocks being read, rows being encoded, and garbage.
const headroom = 96 << 20

// minGarbage is the part of the headroom that the collector needs, so as not to run all the time.
const minGarbage = 24 << 20

// limitHeap makes the garbage collector keep the heap within the budget. The budget does not cover the state of the series,
// so until ctx is done, the limit rises with that state. Otherwise the collector would run all the time.
func limitHeap(ctx context.Context, budget int64) {
	limit := heapLimitFor(budget, 0)
	debug.SetMemoryLimit(limit)
	afterEachCollection(ctx, func() {
		samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(samples)
		limit = max(limit, heapLimitFor(budget, int64(samples[0].Value.Uint64())))
		debug.SetMemoryLimit(limit)
	})
}

// heapLimitFor returns the limit for a heap with so many live bytes.
func heapLimitFor(budget, live int64) int64 {
	// What is live beyond the buffers is the state of the series. It gets room for garbage in proportion.
	seriesState := max(live-budget-(headroom-minGarbage), 0)
	moreGarbage := seriesState/4 + min(seriesState/2, minGarbage)
	// The runtime counts its own overhead against the limit, about 6% of the heap. That must not take all the room for garbage.
	least := live + live/12
	return max(budget+headroom+seriesState+moreGarbage, least)
}

// afterEachCollection calls step whenever the garbage collector has run, until ctx is done. The calls do not overlap.
func afterEachCollection(ctx context.Context, step func()) {
	// Nothing refers to the bait, so the next collection frees it. It is too large to share its memory with other objects.
	bait := new([64]byte)
	runtime.AddCleanup(bait, func(struct{}) {
		if ctx.Err() == nil {
			step()
			afterEachCollection(ctx, step)
		}
	}, struct{}{})
}
