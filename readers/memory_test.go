package readers

import (
	"testing"
	"testing/synctest"
)

func TestBatchesWaitForMemoryUnlessTheirTurnIsNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		memory := newInFlight(func() int64 { return 0 })
		charges := []charge{memory.enter(), memory.enter(), memory.enter()}
		grown := make(chan int, len(charges))
		for i := range charges {
			go func() {
				memory.grow(&charges[i], 2*inFlightMemory)
				grown <- i
			}()
		}
		for i := range charges {
			synctest.Wait()
			if len(grown) != 1 || <-grown != i {
				t.Fatalf("batch %d is not the only one that goes on", i)
			}
			memory.leave(charges[i])
		}
		if memory.held != 0 {
			t.Errorf("%d bytes are left", memory.held)
		}
	})
}
