package aggregate

import (
	"math"

	"tsthin/algo"
	"tsthin/internal/simd"
	"tsthin/internal/table"
)

// filler writes the rows of a lane under --fill, and the empty windows between them.
// A row waits in it until all its holes can be filled.
type filler struct {
	Fill
	writer  *rowWriter
	outputs []Output
	// lastSlots has, for each output, the slot of its column's last value. That is null just where the column has none.
	// It is empty unless holes are filled.
	lastSlots []int

	series   table.BySeries[filledSeries]
	trails   matrix[trail] // by output
	emptyRow *windowRow
}

// filledSeries is how far one series has been filled.
type filledSeries struct {
	neighbours *table.Neighbours // nil unless an aggregate looks beyond the range
	started    bool
	end        int64 // of the latest window, once started
	rows       rowQueue
}

// trail is how far one output of a series has been filled.
type trail struct {
	latest anchor // what its next hole starts from
	open   *hole  // the hole that reaches to the latest window, or nil
}

// afterAllRows is later than the position of any row. The empty windows that no row follows within the range
// come from there on, with their series in the order of their first rows.
const afterAllRows = 1 << 62

// newFiller has the reducer also compute what the filler needs.
func newFiller(r *reducer, fill Fill, outputs []Output) *filler {
	f := &filler{Fill: fill, writer: r.writer, outputs: outputs}
	f.lag = r.traits.Lag
	if fill.givesValues() {
		f.attachLastValues(r)
	}
	f.writer.holes = len(f.lastSlots)
	f.trails = newMatrix[trail](len(f.lastSlots))
	f.emptyRow = f.writer.newRow()
	return f
}

func (f *filler) attachLastValues(r *reducer) {
	slots := map[algo.Column]int{}
	for _, output := range f.outputs {
		if _, attached := slots[output.Column]; !attached {
			slots[output.Column] = f.writer.slots
			lastFunction.attach(r, target{column: output.Column, slot: f.writer.slots})
			f.writer.slots++
		}
		f.lastSlots = append(f.lastSlots, slots[output.Column])
	}
}

// start puts a series where it would stand after the rows before the range.
func (f *filler) start(series int32, neighbours *table.Neighbours) {
	own := f.series.At(series)
	own.neighbours = neighbours
	if neighbours == nil || !neighbours.Before.HasRows {
		return
	}
	own.started = true
	_, own.end = f.windowAt(neighbours.Before.Nearest)
	trails := f.trails.at(series)
	for i := range trails {
		output := &f.outputs[i]
		if !output.Function.LooksBeyond {
			continue
		}
		if point := neighbours.Before.Points[output.Index]; point.Found {
			start, end := f.windowAt(point.Time)
			trails[i].latest = anchor{result: floatResult(point.Value), start: start}
			trails[i].widenHole(f.countForLimit(end, own.end))
		} else {
			start, _ := f.windowAt(neighbours.Before.Farthest)
			trails[i].widenHole(f.countForLimit(start, own.end))
		}
	}
}

func (f *filler) prefetch(runs []table.Run) {
	for _, run := range runs {
		simd.Prefetch(f.series.At(run.Series))
		simd.PrefetchSlice(f.trails.at(run.Series))
	}
}

// widenHole adds windows to the open hole, and opens one if there is none.
func (t *trail) widenHole(windows int64) {
	if t.open == nil {
		t.open = &hole{before: t.latest}
	}
	t.open.windows += windows
}

// endHole ends the open hole, if there is one, at a window that has a value.
func (t *trail) endHole(after anchor) {
	if t.open != nil {
		t.open.after = after
		t.open.ended = true
	}
	t.open = nil
	t.latest = after
}

// add takes the next window of its series, with all its results.
func (f *filler) add(row *windowRow) {
	own := f.series.At(row.window.Series)
	trails := f.trails.at(row.window.Series)
	f.noteEmptyWindows(own, trails, row)
	own.started = true
	own.end = row.window.End
	for i := range trails {
		if f.hasValue(row, i) {
			row.holes[i] = trails[i].open // The empty windows before the row may lie in it.
			trails[i].endHole(f.anchorOf(row, i))
		} else {
			trails[i].widenHole(1)
			row.holes[i] = trails[i].open
		}
	}
	own.rows.push(row)
	f.writeReady(&own.rows)
}

// hasValue reports whether an output's column has a value in a row's window.
func (f *filler) hasValue(row *windowRow, output int) bool {
	return !row.results[f.lastSlots[output]].isNull()
}

// anchorOf returns what an output's holes next to a row are filled from.
func (f *filler) anchorOf(row *windowRow, output int) anchor {
	held := &row.results[f.lastSlots[output]]
	switch f.outputs[output].Function.filling {
	case withHeld:
		return anchor{result: *held, start: row.window.Start}
	case withHeldFloat:
		return anchor{result: floatResult(held.number.Float), start: row.window.Start}
	}
	return anchor{result: row.results[output], start: row.window.Start}
}

// noteEmptyWindows notes in a row, and in the holes, the windows between the series' latest one and the row.
func (f *filler) noteEmptyWindows(own *filledSeries, trails []trail, row *windowRow) {
	row.emptyFrom, row.emptyTo = 0, 0
	if !own.started || own.end >= row.window.Start {
		return
	}
	windows := f.countForLimit(own.end, row.window.Start)
	for i := range trails {
		trails[i].widenHole(windows)
	}
	if f.isTooLong(windows) {
		return
	}
	row.emptyFrom, row.emptyTo = own.end, row.window.Start
	if own.neighbours != nil {
		f.keepWithin(own.neighbours.Range, row)
	}
	f.writer.fail(f.refuseStray(row.emptyFrom, row.emptyTo))
}

// keepWithin narrows a row's empty windows to those whose first tick lies within --from and --to.
func (f *filler) keepWithin(span table.Range, row *windowRow) {
	if row.emptyFrom+f.lag < span.From {
		_, row.emptyFrom = f.windowAt(span.From - 1)
	}
	if span.Last < math.MaxInt64 {
		row.emptyTo = min(row.emptyTo, span.Last+1-f.lag)
	}
}

func (f *filler) isReady(row *windowRow) bool {
	for i, h := range row.holes {
		if h != nil && !f.canFill(h, f.outputs[i].Function) {
			return false
		}
	}
	return true
}

// writeReady fills and writes the leading rows whose holes can be filled.
func (f *filler) writeReady(queue *rowQueue) {
	for queue.first != nil && f.writer.err == nil && f.isReady(queue.first) {
		row := queue.pop()
		f.writeEmptyWindows(row)
		for i, h := range row.holes {
			if !f.hasValue(row, i) {
				row.results[i] = f.result(h, f.outputs[i].Function, row.window.Start)
			}
		}
		f.writer.writeHeld(row)
	}
}

// writeEmptyWindows writes those before a row, at the row's position.
func (f *filler) writeEmptyWindows(row *windowRow) {
	empty := f.emptyRow
	empty.ownWindow = *row.window
	f.eachStart(row.emptyFrom, row.emptyTo, func(start, end int64) bool {
		empty.window.Start = start
		empty.window.End = end
		for i, output := range f.outputs {
			var h *hole
			if f.givesValues() {
				h = row.holes[i]
			}
			empty.results[i] = f.result(h, output.Function, start)
		}
		f.writer.write(empty)
		return f.writer.err == nil
	})
}

// finish writes what is left of a series.
func (f *filler) finish(series int32) {
	own := f.series.At(series)
	trails := f.trails.at(series)
	var beyond *windowRow
	if own.started && own.neighbours != nil && own.neighbours.After.HasRows {
		beyond = f.reachBeyond(series, &own.neighbours.After)
	}
	for _, t := range trails {
		if t.open != nil {
			t.open.ended = true
		}
	}
	f.writeReady(&own.rows)
	if beyond != nil {
		f.writeEmptyWindows(beyond)
	}
}

// reachBeyond widens the open holes as the rows after the range would. It returns the first window of those rows.
func (f *filler) reachBeyond(series int32, after *table.Side) *windowRow {
	own := f.series.At(series)
	trails := f.trails.at(series)
	start, _ := f.windowAt(after.Nearest)
	beyond := f.writer.newRow()
	beyond.ownWindow = table.Window{Start: start, Position: afterAllRows + own.neighbours.Rank, Series: series}
	f.noteEmptyWindows(own, trails, beyond)
	for i, t := range trails {
		beyond.holes[i] = t.open
		if t.open == nil || !f.outputs[i].Function.LooksBeyond {
			continue
		}
		_, holeEnd := f.windowAt(after.Farthest)
		if point := after.Points[f.outputs[i].Index]; point.Found {
			holeEnd, _ = f.windowAt(point.Time)
		}
		t.open.windows += f.countForLimit(max(start, own.end), holeEnd)
	}
	return beyond
}

// pending returns the position of a series' first waiting row, or table.NothingPending.
func (f *filler) pending(series int32) int64 { return f.series.At(series).rows.position() }
