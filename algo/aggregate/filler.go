package aggregate

import (
	"math"

	"tsthin/algo"
	"tsthin/internal/simd"
	"tsthin/internal/table"
)

// filler writes the rows of a lane under --fill, and the empty windows between them.
// A row waits in its series' queue until all its holes can be filled.
type filler struct {
	Fill
	writer  *rowWriter
	outputs []Output
	// lastValueSlots has, for each output, the index in windowRow.results of the last value of its column.
	// That result is null exactly if the column has no value in the window. The list is empty under FillNull.
	lastValueSlots []int

	series        table.BySeries[filledSeries]
	filledOutputs matrix[filledOutput] // by series and output
	emptyRow      *windowRow           // reused for each empty window
}

// filledSeries is how far one series has been filled.
type filledSeries struct {
	neighbours *table.Neighbours // nil unless an aggregate looks beyond the range
	hasWindow  bool              // the series has had a window with a row, perhaps before --from
	end        int64             // of the latest such window
	rows       rowQueue          // the rows that wait to be written
}

// filledOutput is how far one output of a series has been filled.
type filledOutput struct {
	latest   anchor // from the latest window in which the column has a value
	openHole *hole  // the hole that reaches to the latest window, or nil
}

// afterAllRows is later than the position of any row. Empty windows take the position of the row that follows them.
// If that row lies beyond --to, they take afterAllRows plus the rank of their series, and so come last in the output.
const afterAllRows = 1 << 62

// newFiller returns a filler, and attaches to the reducer the extra results that the filler needs.
func newFiller(r *reducer, fill Fill, outputs []Output) *filler {
	f := &filler{Fill: fill, writer: r.writer, outputs: outputs}
	f.lag = r.traits.Lag
	if fill.givesValues() {
		f.attachLastValues(r)
	}
	f.writer.holeCount = len(f.lastValueSlots)
	f.filledOutputs = newMatrix[filledOutput](len(f.lastValueSlots))
	f.emptyRow = f.writer.newRow()
	return f
}

// attachLastValues has the reducer compute the last value of each column, in a slot after those of the outputs.
func (f *filler) attachLastValues(r *reducer) {
	slots := map[algo.Column]int{}
	for _, output := range f.outputs {
		if _, attached := slots[output.Column]; !attached {
			slots[output.Column] = f.writer.resultCount
			lastFunction.attach(r, target{column: output.Column, slot: f.writer.resultCount})
			f.writer.resultCount++
		}
		f.lastValueSlots = append(f.lastValueSlots, slots[output.Column])
	}
}

// start sets up the state of a series as if its rows before --from had been added.
func (f *filler) start(series int32, neighbours *table.Neighbours) {
	state := f.series.At(series)
	state.neighbours = neighbours
	if neighbours == nil || !neighbours.Before.HasRows {
		return
	}
	state.hasWindow = true
	_, state.end = f.windowAt(neighbours.Before.Nearest)
	filled := f.filledOutputs.at(series)
	for i := range filled {
		output := &f.outputs[i]
		if !output.Function.LooksBeyond {
			continue
		}
		if point := neighbours.Before.Points[output.Index]; point.Found {
			start, end := f.windowAt(point.Time)
			filled[i].latest = anchor{result: floatResult(point.Value), start: start}
			filled[i].widenHole(f.countForLimit(end, state.end))
		} else {
			start, _ := f.windowAt(neighbours.Before.Farthest)
			filled[i].widenHole(f.countForLimit(start, state.end))
		}
	}
}

func (f *filler) prefetch(runs []table.Run) {
	for _, run := range runs {
		simd.Prefetch(f.series.At(run.Series))
		simd.PrefetchSlice(f.filledOutputs.at(run.Series))
	}
}

// widenHole adds windows to the open hole, and opens one if there is none.
func (o *filledOutput) widenHole(windows int64) {
	if o.openHole == nil {
		o.openHole = &hole{before: o.latest}
	}
	o.openHole.windows += windows
}

// endHole ends the open hole, if there is one, at a window that has a value.
func (o *filledOutput) endHole(after anchor) {
	if o.openHole != nil {
		o.openHole.after = after
		o.openHole.ended = true
	}
	o.openHole = nil
	o.latest = after
}

// add takes the next row of a series. The row must not be owed any result.
func (f *filler) add(row *windowRow) {
	state := f.series.At(row.window.Series)
	filled := f.filledOutputs.at(row.window.Series)
	f.noteEmptyWindows(state, filled, row)
	state.hasWindow = true
	state.end = row.window.End
	for i := range filled {
		if f.hasValue(row, i) {
			row.holes[i] = filled[i].openHole // The empty windows before the row may lie in this hole.
			filled[i].endHole(f.anchorOf(row, i))
		} else {
			filled[i].widenHole(1)
			row.holes[i] = filled[i].openHole
		}
	}
	state.rows.push(row)
	f.writeReady(&state.rows)
}

// hasValue reports whether an output's column has a value in a row's window.
func (f *filler) hasValue(row *windowRow, output int) bool {
	return !row.results[f.lastValueSlots[output]].isNull()
}

// anchorOf returns the anchor that a row gives to an output's holes before and after it.
func (f *filler) anchorOf(row *windowRow, output int) anchor {
	lastValue := &row.results[f.lastValueSlots[output]]
	switch f.outputs[output].Function.filling {
	case withLatest:
		return anchor{result: *lastValue, start: row.window.Start}
	case withLatestFloat:
		return anchor{result: floatResult(lastValue.number.Float), start: row.window.Start}
	}
	return anchor{result: row.results[output], start: row.window.Start}
}

// noteEmptyWindows finds the empty windows between the series' latest window and a row.
// It adds them to the open holes, and notes in the row which of them are to be written.
func (f *filler) noteEmptyWindows(state *filledSeries, filled []filledOutput, row *windowRow) {
	row.emptyFrom, row.emptyTo = 0, 0
	if !state.hasWindow || state.end >= row.window.Start {
		return
	}
	windows := f.countForLimit(state.end, row.window.Start)
	for i := range filled {
		filled[i].widenHole(windows)
	}
	if f.isTooLong(windows) {
		return
	}
	row.emptyFrom, row.emptyTo = state.end, row.window.Start
	if state.neighbours != nil {
		f.keepWithin(state.neighbours.Range, row)
	}
	f.writer.fail(f.checkLongestFill(row.emptyFrom, row.emptyTo))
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

// isReady reports whether all holes of a row can be filled.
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

// writeEmptyWindows writes the empty windows before a row, at the row's position.
func (f *filler) writeEmptyWindows(row *windowRow) {
	empty := f.emptyRow
	empty.windowCopy = *row.window
	f.eachWindow(row.emptyFrom, row.emptyTo, func(start, end int64) bool {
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
	state := f.series.At(series)
	filled := f.filledOutputs.at(series)
	var beyond *windowRow
	if state.hasWindow && state.neighbours != nil && state.neighbours.After.HasRows {
		beyond = f.reachBeyond(series, &state.neighbours.After)
	}
	for _, o := range filled {
		if o.openHole != nil {
			o.openHole.ended = true
		}
	}
	f.writeReady(&state.rows)
	if beyond != nil {
		f.writeEmptyWindows(beyond)
	}
}

// reachBeyond widens the open holes as the rows after --to would. It returns a row for the first window of those rows.
// That row is never written itself, but the empty windows before it are.
func (f *filler) reachBeyond(series int32, after *table.Side) *windowRow {
	state := f.series.At(series)
	filled := f.filledOutputs.at(series)
	start, _ := f.windowAt(after.Nearest)
	beyond := f.writer.newRow()
	beyond.windowCopy = table.Window{Start: start, Position: afterAllRows + state.neighbours.Rank, Series: series}
	f.noteEmptyWindows(state, filled, beyond)
	for i, o := range filled {
		beyond.holes[i] = o.openHole
		if o.openHole == nil || !f.outputs[i].Function.LooksBeyond {
			continue
		}
		_, holeEnd := f.windowAt(after.Farthest)
		if point := after.Points[f.outputs[i].Index]; point.Found {
			holeEnd, _ = f.windowAt(point.Time)
		}
		o.openHole.windows += f.countForLimit(max(start, state.end), holeEnd)
	}
	return beyond
}

// pending returns the position of a series' first waiting row, or table.NothingPending.
func (f *filler) pending(series int32) int64 { return f.series.At(series).rows.position() }
