package aggregate

import (
	"math"
	"slices"

	"tsthin/internal/table"
)

// filler writes the windows of one series under --fill. A row waits in it until all its holes can be filled.
type filler struct {
	*Resample
	series     int32
	neighbours *table.Neighbours // nil unless an aggregate looks beyond the range

	started bool
	end     int64    // of the latest window, once started
	latest  []anchor // for each output: what its next hole starts from
	open    []*hole  // for each output: the hole that reaches to the latest window, or nil
	queue   []*windowRow
}

// afterAllRows is the position of the empty windows that no row follows within the range.
const afterAllRows = table.NothingPending - 1

func (r *Resample) newFiller(series int32, neighbours *table.Neighbours) *filler {
	f := &filler{Resample: r, series: series, neighbours: neighbours, latest: make([]anchor, len(r.Outputs)), open: make([]*hole, len(r.Outputs))}
	if neighbours != nil && neighbours.Before.HasRows {
		f.resume(&neighbours.Before)
	}
	return f
}

// resume starts where a run over the earlier rows would stand.
func (f *filler) resume(before *table.Side) {
	f.started = true
	_, f.end = f.Fill.windowAt(before.Nearest)
	for i, output := range f.Outputs {
		if !f.Fill.givesValues() || !output.Function.LooksBeyond || !before.Points[output.Index].Found {
			continue
		}
		point := before.Points[output.Index]
		start, end := f.Fill.windowAt(point.Time)
		f.latest[i] = anchor{result: floatResult(point.Value), start: start}
		f.widen(i, f.Fill.countForLimit(end, f.end))
	}
}

// widen adds windows to an output's hole, and opens one if there is none.
func (f *filler) widen(output int, windows int64) {
	if f.open[output] == nil {
		f.open[output] = &hole{before: f.latest[output]}
	}
	f.open[output].windows += windows
}

// add takes the series' next window, with all its results.
func (f *filler) add(row *windowRow) {
	f.addEmptyWindows(row)
	f.started = true
	f.end = row.window.End
	for i := range row.holes {
		f.follow(row, i)
	}
	f.queue = append(f.queue, row)
	f.writeReady()
}

// addEmptyWindows notes the windows between the latest one and a row.
func (f *filler) addEmptyWindows(row *windowRow) {
	row.emptyFrom, row.emptyTo = 0, 0
	if !f.started || f.end >= row.window.Start {
		return
	}
	windows := f.Fill.countForLimit(f.end, row.window.Start)
	for i := range row.holes {
		f.widen(i, windows)
	}
	if !f.Fill.isTooLong(windows) {
		row.emptyFrom, row.emptyTo = f.withinRange(f.end, row.window.Start)
		f.fail(f.Fill.refuseStray(row.emptyFrom, row.emptyTo))
	}
}

// withinRange narrows a run of windows to those that start within --from and --to.
func (f *filler) withinRange(from, to int64) (int64, int64) {
	if f.neighbours == nil {
		return from, to
	}
	span := f.neighbours.Range
	if from < span.From {
		_, from = f.Fill.windowAt(span.From - 1)
	}
	if span.Last < math.MaxInt64 {
		to = min(to, span.Last+1)
	}
	return from, to
}

// follow puts a row into an output's hole, or ends the hole with it.
func (f *filler) follow(row *windowRow, output int) {
	held := row.results[f.lastOf[output]]
	if held.Kind == table.Null {
		f.widen(output, 1)
		row.holes[output] = f.open[output]
		return
	}
	own := anchor{result: row.results[output], start: row.window.Start}
	switch f.Outputs[output].Function.filling {
	case withHeld:
		own.result = held
	case withHeldFloat:
		own.result = floatResult(held.Number.Float)
	}
	if h := f.open[output]; h != nil {
		h.after = own
		h.ended = true
	}
	row.holes[output] = f.open[output]
	f.open[output] = nil
	f.latest[output] = own
}

func (f *filler) isReady(row *windowRow) bool {
	for i, h := range row.holes {
		if h != nil && !f.Fill.canFill(h, f.Outputs[i].Function) {
			return false
		}
	}
	return true
}

func (f *filler) writeReady() {
	ready := 0
	for ; ready < len(f.queue) && f.err == nil && f.isReady(f.queue[ready]); ready++ {
		row := f.queue[ready]
		f.writeEmptyWindows(row)
		for i, h := range row.holes {
			if row.results[f.lastOf[i]].Kind == table.Null {
				row.results[i] = f.Fill.result(h, f.Outputs[i].Function, row.window.Start)
			}
		}
		f.writeRow(row)
	}
	f.queue = slices.Delete(f.queue, 0, ready)
}

// writeEmptyWindows writes those before a row, at the row's position.
func (f *filler) writeEmptyWindows(row *windowRow) {
	if row.emptyFrom >= row.emptyTo {
		return
	}
	window := row.window
	results := make([]Result, len(f.Outputs))
	f.Fill.eachStart(row.emptyFrom, row.emptyTo, func(start int64) bool {
		for i, output := range f.Outputs {
			var h *hole
			if f.Fill.givesValues() {
				h = row.holes[i]
			}
			results[i] = f.Fill.result(h, output.Function, start)
		}
		window.Start = start
		f.write(&window, results)
		return true
	})
}

func (f *filler) finish() {
	var next *windowRow
	if f.started && f.neighbours != nil && f.neighbours.After.HasRows {
		next = f.reachBeyond(&f.neighbours.After)
	}
	for _, h := range f.open {
		if h != nil {
			h.ended = true
		}
	}
	f.writeReady()
	if next != nil && f.err == nil {
		f.writeEmptyWindows(next)
	}
}

// reachBeyond widens the open holes as a run over the later rows would. It returns the first window of those rows.
func (f *filler) reachBeyond(after *table.Side) *windowRow {
	next := f.newRow()
	start, _ := f.Fill.windowAt(after.Nearest)
	next.window = table.Window{Start: start, Position: afterAllRows, Series: f.series}
	f.addEmptyWindows(next)
	copy(next.holes, f.open)
	for i, h := range next.holes {
		if h == nil || !f.Outputs[i].Function.LooksBeyond {
			continue
		}
		_, holeEnd := f.Fill.windowAt(after.Farthest)
		if point := after.Points[f.Outputs[i].Index]; point.Found {
			holeEnd, _ = f.Fill.windowAt(point.Time)
		}
		h.windows += f.Fill.countForLimit(max(start, f.end), holeEnd)
	}
	return next
}
