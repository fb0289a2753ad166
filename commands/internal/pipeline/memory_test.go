package pipeline

import (
	"runtime"
	"testing"
)

func TestTheHeapLimitRisesOnlyBeyondTheBudget(t *testing.T) {
	for _, budget := range []int64{16 << 20, 512 << 20} {
		if got := heapLimitFor(budget, heapUse{live: budget, overhead: budget / 16}); got != budget+headroom {
			t.Errorf("with %d bytes of buffers, the limit is %d", budget, got)
		}
		for live := int64(0); live < 8<<30; live += 7 << 20 {
			use := heapUse{live: live, overhead: live / 5}
			if room := heapLimitFor(budget, use) - use.live - use.overhead; room < live/16 {
				t.Fatalf("a budget of %d leaves %d bytes beside %d live ones", budget, room, live)
			}
		}
	}
}

func TestAStepFollowsEachCollection(t *testing.T) {
	steps := make(chan struct{}, 100)
	afterEachCollection(t.Context(), func() { steps <- struct{}{} })
	const mostCollections = 10_000
	for range mostCollections {
		if len(steps) >= 3 {
			return
		}
		runtime.GC()
	}
	t.Errorf("there were only %d steps", len(steps))
}
