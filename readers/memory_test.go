package readers

import (
	"testing"
	"testing/synctest"
)

func TestBatchesWaitForMemoryUnlessTheirTurnIsNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		memory := newInFlightAccount(func() int64 { return 0 })
		reservations := []*reservation{memory.awaitReservation(), memory.awaitReservation(), memory.awaitReservation()}
		grown := make(chan int, len(reservations))
		for i := range reservations {
			go func() {
				reservations[i].awaitResize(2 * inFlightBaseLimit)
				grown <- i
			}()
		}
		for i := range reservations {
			synctest.Wait()
			if len(grown) != 1 || <-grown != i {
				t.Fatalf("batch %d is not the only one that goes on", i)
			}
			reservations[i].release()
		}
		if memory.held != 0 {
			t.Errorf("%d bytes are left", memory.held)
		}
	})
}

func TestFileAheadWaitsForRoomUntilItIsCurrent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		memory := newAheadAccount(func() int64 { return 0 })
		if !memory.tryCharge(aheadBaseLimit) || memory.tryCharge(1) {
			t.Fatal("the account does not take just its limit")
		}
		first := make(chan bool, 1)
		second := make(chan bool, 1)
		go func() { first <- memory.awaitRoom(1) }()
		go func() { second <- memory.awaitRoom(2) }()
		synctest.Wait()
		memory.setCurrent(1)
		if <-first {
			t.Error("the current file goes on claiming ahead")
		}
		synctest.Wait()
		if len(second) != 0 {
			t.Fatal("the file after it does not wait")
		}
		memory.refund(1)
		if !<-second {
			t.Error("a refund makes no room")
		}
	})
}
