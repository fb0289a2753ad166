// Package turns lets work that is done in parallel take effect in order.
//
// A goroutine takes a Turn from a Queue, does its work, and then calls Turn.Finish with a function: the turn's last step.
// The last steps run one at a time, in the order in which their turns were taken.
//
// The queue has no goroutine of its own. The goroutine that hands in the step that is due runs that step at once,
// while the data is still in its core's cache. It then also runs the later steps that were waiting.
package turns

import "sync"

// Queue gives out turns. All its methods may be called concurrently.
type Queue struct {
	mutex          sync.Mutex
	changed        sync.Cond
	maxOpen        int
	takenCount     int
	doneCount      int                  // also the number of the turn that is due
	waitingSteps   map[int]func() error // by the numbers of their turns
	isRunningSteps bool                 // some goroutine is in the loop of Finish
	isStopped      bool
	err            error // why the queue has stopped; may be nil even then
}

// Turn is a slot in a queue. Finish must be called for each turn, unless the queue has stopped.
type Turn struct {
	queue  *Queue
	number int
}

// NewQueue returns a queue in which at most maxOpen turns are open at a time. A turn is open until its last step has run.
func NewQueue(maxOpen int) *Queue {
	q := &Queue{maxOpen: maxOpen, waitingSteps: map[int]func() error{}}
	q.changed.L = &q.mutex
	return q
}

// Take waits for room and returns the next turn. It returns false once the queue has stopped.
func (q *Queue) Take() (Turn, bool) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	for q.takenCount-q.doneCount >= q.maxOpen && !q.isStopped {
		q.changed.Wait()
	}
	if q.isStopped {
		return Turn{}, false
	}
	q.takenCount++
	return Turn{queue: q, number: q.takenCount - 1}, true
}

// Finish hands in the turn's last step, and may return before the step has run. A step that fails stops the queue.
func (t Turn) Finish(step func() error) {
	q := t.queue
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.waitingSteps[t.number] = step
	if q.isRunningSteps {
		return
	}
	q.isRunningSteps = true
	for !q.isStopped && q.waitingSteps[q.doneCount] != nil {
		due := q.waitingSteps[q.doneCount]
		delete(q.waitingSteps, q.doneCount)
		q.mutex.Unlock()
		err := due()
		q.mutex.Lock()
		q.doneCount++
		if err != nil {
			q.stop(err)
		}
		q.changed.Broadcast()
	}
	q.isRunningSteps = false
	q.changed.Broadcast()
}

// Stop ends the queue, so that no further step starts. Only the reason of the first stop is kept, even if it is nil.
func (q *Queue) Stop(reason error) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.stop(reason)
	q.changed.Broadcast()
}

func (q *Queue) stop(reason error) {
	if !q.isStopped {
		q.isStopped = true
		q.err = reason
	}
}

// Err returns the reason for which the queue has stopped, or nil.
func (q *Queue) Err() error {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	return q.err
}

// Drain waits until every turn that was taken is done, or until the queue has stopped and no step runs. It returns Err.
func (q *Queue) Drain() error {
	return q.await(func() bool { return q.isStopped || q.doneCount == q.takenCount })
}

// AwaitStop waits until the queue has stopped and no step runs. It returns Err.
func (q *Queue) AwaitStop() error {
	return q.await(func() bool { return q.isStopped })
}

func (q *Queue) await(isOver func() bool) error {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	for q.isRunningSteps || !isOver() {
		q.changed.Wait()
	}
	return q.err
}
