package picture

import (
	"tsthin/internal/spill"
	"tsthin/internal/table"
)

// task is the pruning of one column of one series. Its points belong to the pruning goroutine until done is closed.
type task struct {
	series int32
	column int
	points []candidate
	bytes  int64         // the memory that the task takes
	done   chan struct{} // nil if there was nothing to prune
}

// unchargedTaskBytes is how much memory a lane's running tasks may take together, without a charge to the budget.
// A task that is larger by itself runs alone, and is charged for the excess.
const unchargedTaskBytes = 6 << 20

// Finish prunes on goroutines of its own, since there are fewer lanes than cores and pruning is most of the work.
func (r *reducer) Finish() error {
	var running []*task // oldest first
	var runningBytes int64
	// finishOldest completes the oldest tasks, until the others take at most maxBytes.
	finishOldest := func(maxBytes int64) {
		for len(running) > 0 && runningBytes > maxBytes {
			r.selectPoints(running[0])
			runningBytes -= running[0].bytes
			running = running[1:]
		}
	}
	defer finishOldest(0)
	for series := range r.starts.Len() {
		for column := range r.columns {
			// This also notices that the job has been cancelled.
			if err := r.lane.RowLogs.Err(); err != nil {
				return err
			}
			t := r.newTask(series, column)
			finishOldest(unchargedTaskBytes - t.bytes)
			if err := r.startTask(t); err != nil {
				return err
			}
			running = append(running, t)
			runningBytes += t.bytes
		}
	}
	return nil
}

// newTask gathers a column's remaining candidates from its log, and moves all its candidates into a task.
func (r *reducer) newTask(series int32, column int) *task {
	c := r.candidates.At(series, column)
	if r.isLogging {
		log := r.lane.RowLogs.Log(series)
		for logged := range log.Points(r.columns[column].Index, spill.Span{To: log.Len()}) {
			rows := table.Rows{Len: len(logged.Times), Times: logged.Times, Numbers: []table.Numbers{logged.Values}}
			c.add(r.frame, &source{rows: &rows, pool: r.lane.Pool, isLogged: true, firstLogged: logged.First}, 0, rows.Len)
		}
	}
	c.thinOpenWindow(r.lane.Pool, true)
	t := &task{series: series, column: column, points: c.points, bytes: columnBytes + int64(cap(c.points))*candidateBytes}
	if len(t.points) > r.frame.maxPoints {
		t.bytes += int64(len(t.points)) * prunerBytesPerPoint
	}
	*c = candidates{}
	return t
}

func (t *task) chargedBytes() int64 { return max(t.bytes-unchargedTaskBytes, 0) }

// startTask starts to prune a task's points, if there are too many.
// The rows of the removed points are not released, since the whole pool is about to be dropped.
func (r *reducer) startTask(t *task) error {
	if err := r.lane.Account.Require(t.chargedBytes(), budgetSubject); err != nil {
		return err
	}
	if len(t.points) > r.frame.maxPoints {
		t.done = make(chan struct{})
		go func() {
			r.shared.cores <- struct{}{}
			t.points = r.frame.prune(t.points)
			<-r.shared.cores
			close(t.done)
		}()
	}
	return nil
}

// selectPoints waits for a task, and passes on the points that it has kept.
func (r *reducer) selectPoints(t *task) {
	if t.done != nil {
		<-t.done
	}
	picks := []table.Pick{{Column: t.column}}
	for _, point := range t.points {
		picks[0].Row = point.row.held()
		if number, isLogged := point.row.logged(); isLogged {
			picks[0].Row = r.lane.RowLogs.Log(t.series).Hold(number, r.lane.Pool)
		}
		if picks[0].Row == 0 {
			break // The log's file has failed, which the pipeline reports.
		}
		r.lane.Selection.Select(nil, picks)
		r.lane.Pool.Release(picks[0].Row)
	}
	t.points = nil
	r.lane.Account.Release(t.chargedBytes())
	if r.isLogging && t.column == len(r.columns)-1 {
		log := r.lane.RowLogs.Log(t.series)
		log.Trim(log.Len(), nil)
	}
}
