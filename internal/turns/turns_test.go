package turns

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
)

func TestStepsRunInOrderWithinTheWindow(t *testing.T) {
	const window = 5
	queue := NewQueue(window)
	random := rand.New(rand.NewPCG(1, 1))
	var order []int
	var open atomic.Int32
	for i := range 2000 {
		turn, _ := queue.Take()
		if open.Add(1) > window {
			t.Fatal("more turns are open than the window allows")
		}
		delay := random.IntN(20)
		go func() {
			for range delay {
				runtime.Gosched()
			}
			turn.Finish(func() error {
				order = append(order, i)
				open.Add(-1)
				return nil
			})
		}()
	}
	if err := queue.Drain(); err != nil || len(order) != 2000 || !slices.IsSorted(order) {
		t.Errorf("%d steps ran, with error %v", len(order), err)
	}
}

func TestTheEarliestFailureStopsTheQueue(t *testing.T) {
	queue := NewQueue(3)
	first, _ := queue.Take()
	second, _ := queue.Take()
	early := errors.New("early")
	second.Finish(func() error {
		t.Error("a step ran after the failure")
		return nil
	})
	first.Finish(func() error { return early })
	if _, open := queue.Take(); open || !errors.Is(queue.AwaitStop(), early) {
		t.Errorf("the queue is open: %t; its error is %v", open, queue.Err())
	}
}
