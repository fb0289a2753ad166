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

// limitHeap sets the garbage collector's memory limit to the budget plus headroom. The budget does not cover the state that
// is kept for each series, so until ctx is done, the limit rises with that state. Otherwise the collector would run all the time.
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
	const (
		live = iota
		total
		objects
		free
		released
	)
	samples := []metrics.Sample{
		live:     {Name: "/gc/heap/live:bytes"},
		total:    {Name: "/memory/classes/total:bytes"},
		objects:  {Name: "/memory/classes/heap/objects:bytes"},
		free:     {Name: "/memory/classes/heap/free:bytes"},
		released: {Name: "/memory/classes/heap/released:bytes"},
	}
	metrics.Read(samples)
	bytes := func(sample int) int64 { return int64(samples[sample].Value.Uint64()) }
	heap := bytes(objects) + bytes(free) + bytes(released)
	return heapUse{live: bytes(live), overhead: bytes(total) - heap}
}

func heapLimitFor(budget int64, use heapUse) int64 {
	// Live memory that neither the budget nor the headroom accounts for is taken to be the state of the series.
	// The more of it there is, the more room is added for garbage.
	seriesState := max(use.live-budget-(headroom-minGarbage), 0)
	extraGarbage := seriesState / 8
	// The runtime counts its overhead against the limit too, and aims 3% below the limit. Some room must be left after that.
	minLimit := use.live + use.overhead + use.live/16 + extraGarbage
	return max(budget+headroom+seriesState+extraGarbage, minLimit)
}

// afterEachCollection calls step whenever the garbage collector has run, until ctx is done. The calls do not overlap.
func afterEachCollection(ctx context.Context, step func()) {
	// Nothing refers to the sentinel, so the next collection frees it and runs the cleanup.
	// It must not be tiny, or the runtime could put it in one allocation with objects that stay alive.
	sentinel := new([64]byte)
	runtime.AddCleanup(sentinel, func(struct{}) {
		if ctx.Err() == nil {
			step()
			afterEachCollection(ctx, step)
		}
	}, struct{}{})
}
