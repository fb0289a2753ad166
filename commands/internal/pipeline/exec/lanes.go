package exec

import (
	"errors"
	"math"
	"sync"
	"sync/atomic"

	"tsthin/internal/table"
	"tsthin/windowing/series"
)

// errLaneFailed ends the reading. The fault itself is known once all lanes have stopped.
var errLaneFailed = errors.New("a lane has failed")

// queueLength is how many batches a lane may fall behind. All lanes share those batches.
const queueLength = 8

// lanes hands each batch to several goroutines, which take their batches in order.
type lanes struct {
	take    func(lane int, b *table.Batch) error
	queues  []chan *delivery // none if there is only one lane
	running sync.WaitGroup
	sent    int64

	failedAt atomic.Int64 // the number of the earliest batch with a fault
	mutex    sync.Mutex
	fault    error
}

// delivery is a batch on its way through the lanes.
type delivery struct {
	batch  *table.Batch
	number int64
	left   atomic.Int32 // the lanes that are not through with it
	then   func(isSound bool)
}

func startLanes(count int, take func(lane int, b *table.Batch) error) *lanes {
	l := &lanes{take: take}
	l.failedAt.Store(math.MaxInt64)
	if count == 1 {
		return l
	}
	for lane := range count {
		queue := make(chan *delivery, queueLength)
		l.queues = append(l.queues, queue)
		l.running.Go(func() {
			for d := range queue {
				l.deliver(lane, d)
			}
		})
	}
	return l
}

// send queues a batch, or takes it at once if there is one lane. then may be nil.
func (l *lanes) send(b *table.Batch, then func(isSound bool)) error {
	if len(l.queues) == 0 {
		err := l.take(0, b)
		if then != nil {
			then(err == nil || errors.Is(err, table.ErrStop))
		}
		return err
	}
	d := &delivery{batch: b, number: l.sent, then: then}
	l.sent++
	d.left.Store(int32(len(l.queues)))
	b.Retain()
	for _, queue := range l.queues {
		queue <- d
	}
	if l.failedAt.Load() != math.MaxInt64 {
		return errLaneFailed
	}
	return nil
}

func (l *lanes) deliver(lane int, d *delivery) {
	// A batch with a known fault may hold an earlier one in this lane.
	if d.number <= l.failedAt.Load() {
		if err := l.take(lane, d.batch); err != nil {
			l.fail(d.number, err)
		}
	}
	if d.left.Add(-1) > 0 {
		return
	}
	if d.then != nil {
		d.then(d.number < l.failedAt.Load())
	}
	d.batch.Release()
}

func (l *lanes) fail(batch int64, err error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	earliest := l.failedAt.Load()
	if batch < earliest || batch == earliest && positionOf(err) < positionOf(l.fault) {
		l.failedAt.Store(batch)
		l.fault = err
	}
}

// positionOf returns the row at fault. A fault of no particular row comes after all rows of its batch.
func positionOf(err error) int64 {
	if violation, ok := errors.AsType[*series.OrderViolation](err); ok {
		return violation.After.Position
	}
	if row, ok := errors.AsType[*table.RowError](err); ok {
		return row.Position
	}
	return math.MaxInt64
}

// wait lets the lanes finish their batches, and returns the fault that comes first in the input.
func (l *lanes) wait() error {
	for _, queue := range l.queues {
		close(queue)
	}
	l.running.Wait()
	return l.fault
}
