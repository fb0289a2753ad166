package exec

import (
	"errors"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"tsthin/internal/table"
	"tsthin/windowing/series"
)

// errLaneFailed ends the reading. The fault itself is known once all lanes have stopped.
var errLaneFailed = errors.New("a lane has failed")

// queueLength is how many batches a lane may fall behind. All lanes share those batches.
const queueLength = 8

// lanes hands each batch to several lanes, which take their batches in order.
//
// With one or two lanes, the worker that sends a batch also does the lanes' work, since the batch is usually
// in that worker's cache. If two lanes keep the workers too busy, each gets a goroutine of its own.
// More than two lanes have goroutines from the start.
type lanes struct {
	count     int
	take      func(lane int, b *table.Batch) error
	busyMeter busyMeter        // how busy the lanes keep the sending workers; unused once there are goroutines
	queues    []chan *delivery // one for each goroutine
	running   sync.WaitGroup
	sent      int64 // how many batches were sent, which is also the number of the next

	failedAt atomic.Int64 // the number of the earliest batch with a fault, or math.MaxInt64
	mutex    sync.Mutex
	fault    error
}

// delivery is a batch on its way through the lanes.
type delivery struct {
	batch      *table.Batch
	number     int64
	lanesLeft  atomic.Int32 // how many lanes have not finished it
	afterLanes func(succeeded bool)
}

func startLanes(count int, take func(lane int, b *table.Batch) error) *lanes {
	l := &lanes{count: count, take: take, busyMeter: busyMeter{since: time.Now()}}
	l.failedAt.Store(math.MaxInt64)
	// More than two lanes means many workers. Only one worker sends at a time, and it
	// could not do the lanes' work fast enough, so the goroutines start at once.
	if count > 2 {
		l.startGoroutines()
	}
	return l
}

func (l *lanes) startGoroutines() {
	for lane := range l.count {
		queue := make(chan *delivery, queueLength)
		l.queues = append(l.queues, queue)
		l.running.Go(func() {
			for d := range queue {
				l.deliver(lane, d)
			}
		})
	}
}

// send takes a batch through the lanes, or queues it for them.
// If afterLanes is not nil, it is called once all lanes have finished the batch. Those calls come in batch order.
func (l *lanes) send(b *table.Batch, afterLanes func(succeeded bool)) error {
	if l.count == 1 {
		err := l.take(0, b)
		if afterLanes != nil {
			afterLanes(err == nil || errors.Is(err, table.ErrStop))
		}
		return err
	}
	d := &delivery{batch: b, number: l.sent, afterLanes: afterLanes}
	l.sent++
	d.lanesLeft.Store(int32(l.count))
	b.Retain()
	if len(l.queues) == 0 {
		l.deliverAll(d)
	} else {
		for _, queue := range l.queues {
			queue <- d
		}
	}
	if l.failedAt.Load() != math.MaxInt64 {
		return errLaneFailed
	}
	return nil
}

// deliverAll takes a batch through all lanes on the caller's goroutine. If that keeps the callers too busy,
// it starts the lanes' goroutines for the later batches.
func (l *lanes) deliverAll(d *delivery) {
	began := time.Now()
	for lane := range l.count {
		l.deliver(lane, d)
	}
	if isHeavy := l.busyMeter.record(began, time.Now()); isHeavy {
		l.startGoroutines()
	}
}

// busyMeter measures the share of the time that some work takes.
type busyMeter struct {
	since time.Time
	busy  time.Duration
}

// record adds the time from began to ended. At the end of each period, it reports whether the work took
// over three quarters of that period. In between, it returns false.
func (m *busyMeter) record(began, ended time.Time) bool {
	const period = 20 * time.Millisecond
	m.busy += ended.Sub(began)
	elapsed := ended.Sub(m.since)
	if elapsed < period {
		return false
	}
	isHeavy := m.busy > elapsed*3/4
	*m = busyMeter{since: ended}
	return isHeavy
}

func (l *lanes) deliver(lane int, d *delivery) {
	// Batches after a failed one are skipped. The failed batch itself is not, since this lane may find an earlier fault in it.
	if d.number <= l.failedAt.Load() {
		if err := l.take(lane, d.batch); err != nil {
			l.fail(d.number, err)
		}
	}
	if d.lanesLeft.Add(-1) > 0 {
		return
	}
	if d.afterLanes != nil {
		d.afterLanes(d.number < l.failedAt.Load())
	}
	d.batch.Release()
}

func (l *lanes) fail(batch int64, err error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	earliest := l.failedAt.Load()
	isEarlierInSameBatch := batch == earliest && positionOf(err) < positionOf(l.fault)
	if batch < earliest || isEarlierInSameBatch {
		l.failedAt.Store(batch)
		l.fault = err
	}
}

// positionOf returns the position of the row that shows a fault. A fault of no particular row comes after all rows of its batch.
func positionOf(err error) int64 {
	if violation, ok := errors.AsType[*series.OrderViolation](err); ok {
		return violation.After.Position
	}
	if stamp, ok := errors.AsType[*series.StampError](err); ok {
		return stamp.ShownAt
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
