package s3

import (
	"context"
	"sync"
)

// fetchers runs requests in the order in which they come, a bounded number at a time. Its goroutines are used again,
// since growing a new stack for the SDK costs half as much as the request itself. They end with ctx.
type fetchers struct {
	ctx        context.Context
	maxRunning int
	idle       chan func() // each goroutine that has nothing to do waits here

	mutex   sync.Mutex
	running int
	queue   []func()
}

func newFetchers(ctx context.Context, maxRunning int) *fetchers {
	return &fetchers{ctx: ctx, maxRunning: maxRunning, idle: make(chan func())}
}

// run starts a request, or queues it if maxRunning are under way. It never waits.
func (f *fetchers) run(request func()) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.running == f.maxRunning {
		f.queue = append(f.queue, request)
		return
	}
	f.running++
	select {
	case f.idle <- request:
	default:
		go f.work(request)
	}
}

func (f *fetchers) work(request func()) {
	for request != nil {
		request()
		request = f.next()
	}
}

// next waits for another request. It returns nil once ctx has ended and the queue is empty.
func (f *fetchers) next() func() {
	if request := f.dequeue(); request != nil {
		return request
	}
	select {
	case request := <-f.idle:
		return request
	case <-f.ctx.Done():
		return nil
	}
}

// dequeue returns the next request. If there is none, the caller no longer counts as running.
func (f *fetchers) dequeue() func() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if len(f.queue) == 0 {
		f.running--
		return nil
	}
	request := f.queue[0]
	f.queue[0] = nil // The queue must not keep the request's buffer alive.
	f.queue = f.queue[1:]
	return request
}
