package picture

import (
	"tsthin/internal/spill"
	"tsthin/internal/table"
)

// task is the pruning of one column. Its points belong to another goroutine until it is done.
type task struct {
	series int32
	column int
	points []candidate
	bytes  int64
	done   chan struct{} // nil if there was nothing to prune
}

// taskBytes is how much a lane's tasks may take without a charge to the budget. A larger one is charged, and runs alone.
const taskBytes = 6 << 20

// Finish prunes on goroutines of its own, since there are fewer lanes than cores and pruning is most of the work.
func (r *reducer) Finish() error {
	var running []*task // oldest first
	var bytes int64
	// finishUntil ends tasks until the rest take at most so many bytes.
	finishUntil := func(most int64) {
		for len(running) > 0 && bytes > most {
			r.selectPoints(running[0])
			bytes -= running[0].bytes
			running = running[1:]
		}
	}
	defer finishUntil(0)
	for series := range r.starts.Len() {
		for column := range r.columns {
			// The store also fails once the run is cancelled.
			if err := r.lane.RowLogs.Err(); err != nil {
				return err
			}
			t := r.newTask(series, column)
			finishUntil(taskBytes - t.bytes)
			if err := r.startTask(t); err != nil {
				return err
			}
			running = append(running, t)
			bytes += t.bytes
		}
	}
	return nil
}

// newTask completes a column's candidates from its log, and takes them over.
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
	if len(t.points) > r.frame.points {
		t.bytes += int64(len(t.points)) * prunerBytesPerPoint
	}
	*c = candidates{}
	return t
}

func (t *task) charge() int64 { return max(t.bytes-taskBytes, 0) }

// startTask leaves the rows of the points that go in the pool, which is about to end.
func (r *reducer) startTask(t *task) error {
	if err := r.lane.Account.Require(t.charge(), budgetSubject); err != nil {
		return err
	}
	if len(t.points) > r.frame.points {
		t.done = make(chan struct{})
		go func() {
			r.lanes.cores <- struct{}{}
			t.points = r.frame.prune(t.points)
			<-r.lanes.cores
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
	r.lane.Account.Release(t.charge())
	if r.isLogging && t.column == len(r.columns)-1 {
		log := r.lane.RowLogs.Log(t.series)
		log.Trim(log.Len(), nil)
	}
}
