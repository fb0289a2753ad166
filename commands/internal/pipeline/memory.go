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
	limit := heapLimitFor(budget, heapUse{})
	debug.SetMemoryLimit(limit)
	afterEachCollection(ctx, func() {
		limit = max(limit, heapLimitFor(budget, measureHeap()))
		debug.SetMemoryLimit(limit)
	})
}

// heapUse is the memory that no collection can free.
type heapUse struct {
	live     int64
	overhead int64 // the runtime's own memory, and the gaps between objects
}

func measureHeap() heapUse {
	samples := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"},
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/objects:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
	}
	metrics.Read(samples)
	bytes := func(sample int) int64 { return int64(samples[sample].Value.Uint64()) }
	heap := bytes(2) + bytes(3) + bytes(4)
	return heapUse{live: bytes(0), overhead: bytes(1) - heap}
}

func heapLimitFor(budget int64, use heapUse) int64 {
	// What is live beyond the buffers is the state of the series. It gets room for garbage in proportion.
	seriesState := max(use.live-budget-(headroom-minGarbage), 0)
	moreGarbage := seriesState / 8
	// The runtime counts its overhead against the limit too, and aims 3% below the limit. Some room must be left after that.
	least := use.live + use.overhead + use.live/16 + moreGarbage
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
