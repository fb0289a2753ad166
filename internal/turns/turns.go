// Package turns lets work that is done in parallel take effect in order.
//
// A goroutine takes a turn, does its work, and then hands the turn a last step. The last steps run one
// at a time, in the order of their turns. There is no goroutine for that: whoever hands in the step that
// is due runs it at once, while its data is still in that core's cache, and then any that were waiting for it.
package turns

import "sync"

// Queue gives out turns. All its methods may be called concurrently.
type Queue struct {
	mutex   sync.Mutex
	changed sync.Cond
	maxOpen int
	taken   int
	done    int
	waiting map[int]func() error
	running bool
	stopped bool
	err     error
}

// Turn is a place in a queue. Each must be handed a step, unless the queue is stopped.
type Turn struct {
	queue  *Queue
	number int
}

// NewQueue returns a queue in which at most maxOpen turns are open at a time.
func NewQueue(maxOpen int) *Queue {
	q := &Queue{maxOpen: maxOpen, waiting: map[int]func() error{}}
	q.changed.L = &q.mutex
	return q
}

// Take waits for room and returns the next turn. It is false once the queue has stopped.
func (q *Queue) Take() (Turn, bool) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	for q.taken-q.done >= q.maxOpen && !q.stopped {
		q.changed.Wait()
	}
	if q.stopped {
		return Turn{}, false
	}
	q.taken++
	return Turn{queue: q, number: q.taken - 1}, true
}

// Finish hands in the turn's last step, and may return before that has run. A step that fails stops the queue.
func (t Turn) Finish(step func() error) {
	q := t.queue
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.waiting[t.number] = step
	if q.running {
		return
	}
	q.running = true
	for !q.stopped && q.waiting[q.done] != nil {
		due := q.waiting[q.done]
		delete(q.waiting, q.done)
		q.mutex.Unlock()
		err := due()
		q.mutex.Lock()
		q.done++
		if err != nil {
			q.stop(err)
		}
		q.changed.Broadcast()
	}
	q.running = false
	q.changed.Broadcast()
}

// Stop drops the steps that have not started. Only the first reason is kept.
func (q *Queue) Stop(reason error) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.stop(reason)
	q.changed.Broadcast()
}

func (q *Queue) stop(reason error) {
	if !q.stopped {
		q.stopped = true
		q.err = reason
	}
}

// Err returns the reason for which the queue has stopped, or nil.
func (q *Queue) Err() error {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	return q.err
}

// Drain waits until every turn that was taken is done, or the queue has stopped and no step runs.
func (q *Queue) Drain() error {
	return q.await(func() bool { return q.stopped || q.done == q.taken })
}

// AwaitStop waits until the queue has stopped and no step runs.
func (q *Queue) AwaitStop() error {
	return q.await(func() bool { return q.stopped })
}

func (q *Queue) await(holds func() bool) error {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	for q.running || !holds() {
		q.changed.Wait()
	}
	return q.err
}
