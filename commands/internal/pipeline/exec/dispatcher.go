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

// queueLength is how many batches a lane may fall behind. The lanes share those batches, so more lanes take no more memory.
const queueLength = 8

// dispatcher hands each batch to all lanes, which process their batches in order.
//
// It is fastest if the worker that sends a batch also does the lanes' work, since the batch is still in its cache.
// But only one worker sends at a time, so that can become the bottleneck. Therefore:
//
//   - With one lane, the sending worker does that lane's work.
//   - With two lanes, the sending worker starts out doing their work. If that takes too long, each lane gets a goroutine.
//   - With more lanes, each has a goroutine from the start.
type dispatcher struct {
	laneCount int
	process   func(lane int, b *table.Batch) error
	sentCount int64     // how many batches were sent, which is also the number of the next
	busyMeter busyMeter // how busy the lanes keep the sending workers; unused once there are goroutines

	queues  []chan *delivery // one for each goroutine
	running sync.WaitGroup

	failedAt atomic.Int64 // the number of the earliest batch with a fault, or noFailure
	mutex    sync.Mutex
	fault    error
}

const noFailure = math.MaxInt64

// delivery is a batch on its way through the lanes.
type delivery struct {
	batch      *table.Batch
	number     int64
	lanesLeft  atomic.Int32 // how many lanes have not finished it
	afterLanes func(succeeded bool)
}

func startDispatcher(laneCount int, process func(lane int, b *table.Batch) error) *dispatcher {
	d := &dispatcher{laneCount: laneCount, process: process, busyMeter: busyMeter{since: time.Now()}}
	d.failedAt.Store(noFailure)
	if laneCount > 2 {
		d.startGoroutines()
	}
	return d
}

func (d *dispatcher) hasGoroutines() bool { return len(d.queues) > 0 }

func (d *dispatcher) startGoroutines() {
	for lane := range d.laneCount {
		queue := make(chan *delivery, queueLength)
		d.queues = append(d.queues, queue)
		d.running.Go(func() {
			for next := range queue {
				d.deliver(lane, next)
			}
		})
	}
}

// send takes a batch through the lanes, or queues it for them.
// If afterLanes is not nil, it is called once all lanes have finished the batch. Those calls come in batch order.
func (d *dispatcher) send(b *table.Batch, afterLanes func(succeeded bool)) error {
	if d.laneCount == 1 {
		err := d.process(0, b)
		if afterLanes != nil {
			afterLanes(err == nil)
		}
		return err
	}
	next := &delivery{batch: b, number: d.sentCount, afterLanes: afterLanes}
	d.sentCount++
	next.lanesLeft.Store(int32(d.laneCount))
	b.Retain()
	if d.hasGoroutines() {
		for _, queue := range d.queues {
			queue <- next
		}
	} else {
		d.deliverInline(next)
	}
	if d.failedAt.Load() != noFailure {
		return errLaneFailed
	}
	return nil
}

// deliverInline takes a batch through all lanes on the caller's goroutine. If that keeps the callers too busy,
// it starts the lanes' goroutines for the later batches.
func (d *dispatcher) deliverInline(next *delivery) {
	began := time.Now()
	for lane := range d.laneCount {
		d.deliver(lane, next)
	}
	if isHeavy := d.busyMeter.record(began, time.Now()); isHeavy {
		d.startGoroutines()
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

// deliver has one lane process a batch. The last lane to finish it also ends the delivery.
func (d *dispatcher) deliver(lane int, next *delivery) {
	// Batches after a failed one are skipped. The failed batch itself is not, since this lane may find an earlier fault in it.
	if next.number <= d.failedAt.Load() {
		if err := d.process(lane, next.batch); err != nil {
			d.noteFault(next.number, err)
		}
	}
	if next.lanesLeft.Add(-1) > 0 {
		return
	}
	if next.afterLanes != nil {
		succeeded := next.number < d.failedAt.Load()
		next.afterLanes(succeeded)
	}
	next.batch.Release()
}

// noteFault keeps the fault that comes first in the input.
func (d *dispatcher) noteFault(batchNumber int64, err error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	earliest := d.failedAt.Load()
	isEarlierInSameBatch := batchNumber == earliest && positionOf(err) < positionOf(d.fault)
	if batchNumber < earliest || isEarlierInSameBatch {
		d.failedAt.Store(batchNumber)
		d.fault = err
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

// earliestOf returns the fault that comes first in the input, or nil if all are nil.
func earliestOf(faults []error) error {
	var earliest error
	for _, fault := range faults {
		if fault == nil {
			continue
		}
		if earliest == nil || positionOf(fault) < positionOf(earliest) {
			earliest = fault
		}
	}
	return earliest
}

// wait lets the lanes finish their batches, and returns the fault that comes first in the input.
// With a single lane it returns nil, since send has already returned that lane's fault.
func (d *dispatcher) wait() error {
	for _, queue := range d.queues {
		close(queue)
	}
	d.running.Wait()
	return d.fault
}
