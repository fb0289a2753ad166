package aggregate

import (
	"unsafe"

	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/windowing"
)

// windowRow is the results of one window.
type windowRow struct {
	window     *table.Window // points to windowCopy, unless the row is written at once
	windowCopy table.Window  // for a row that may outlive the splitter's window
	results    []result      // those of the outputs, and then any that only the filler reads
	owed       int           // how many results are not known yet
	next       *windowRow    // in a rowQueue

	// Under --fill, the empty windows that start from emptyFrom up to emptyTo are written before this row.
	emptyFrom, emptyTo int64
	// holes has, for each output, the hole that this row or its empty windows lie in, or nil.
	// The list is empty unless Fill.givesValues.
	holes []*hole
}

// rowQueue is a linked list of rows, the oldest first. It is small, since each series has one.
type rowQueue struct{ first, last *windowRow }

func (q *rowQueue) push(row *windowRow) {
	row.next = nil
	if q.first == nil {
		q.first = row
	} else {
		q.last.next = row
	}
	q.last = row
}

func (q *rowQueue) pop() *windowRow {
	row := q.first
	q.first = row.next
	return row
}

// position returns the position of the first row's window, or table.NothingPending.
func (q *rowQueue) position() int64 {
	if q.first == nil {
		return table.NothingPending
	}
	return q.first.window.Position
}

// rowWriter makes the rows of a reducer, and gives them to the lane's output.
type rowWriter struct {
	*workspace
	outputs []Output
	out     table.Output
	cells   []table.Cell // the time, and then the results

	places    *int         // the decimal places that floats are rounded to; nil for no rounding
	labelsEnd bool         // the time of a row is the end of its window
	labelled  table.Window // reused for each row, if labelsEnd

	// How many results and holes a row has. The filler adds to them before the first row is made.
	resultCount, holeCount int
	unused                 rowQueue // rows that were written and can be reused
}

func newRowWriter(w *workspace, settings Resample, out table.Output) *rowWriter {
	cells := make([]table.Cell, 1+len(settings.Outputs))
	cells[0].Kind = table.Instant
	return &rowWriter{
		workspace:   w,
		outputs:     settings.Outputs,
		out:         out,
		cells:       cells,
		places:      settings.Places,
		labelsEnd:   settings.Label == windowing.Right,
		resultCount: len(settings.Outputs),
	}
}

func (w *rowWriter) newRow() *windowRow {
	row := &windowRow{results: make([]result, w.resultCount), holes: make([]*hole, w.holeCount)}
	row.window = &row.windowCopy
	return row
}

// rowSize returns the bytes of a row. It assumes that the row shares none of its holes.
func (w *rowWriter) rowSize() int64 {
	const holeSize = int(unsafe.Sizeof(&hole{}) + unsafe.Sizeof(hole{}))
	return int64(int(unsafe.Sizeof(windowRow{})) + w.resultCount*int(unsafe.Sizeof(result{})) + w.holeCount*holeSize)
}

// holdRow returns a row that may wait. It is charged to the budget until writeHeld.
func (w *rowWriter) holdRow() *windowRow {
	w.require(w.rowSize(), holdingRows)
	if w.unused.first == nil {
		return w.newRow()
	}
	return w.unused.pop()
}

// writeHeld writes a row, and takes it back for reuse.
func (w *rowWriter) writeHeld(row *windowRow) {
	w.write(row)
	w.release(w.rowSize())
	w.unused.push(row)
}

// write gives a row to the lane's output. It does nothing after a failure, which may have left the results wrong.
func (w *rowWriter) write(row *windowRow) {
	if w.err != nil {
		return
	}
	window := row.window
	if w.labelsEnd {
		// The output takes a window's start for the time of its row, as when it chooses the row's chunk.
		w.labelled = *window
		w.labelled.Start = window.End
		window = &w.labelled
	}
	lead, rest := w.cells[:1], w.cells[1:]
	lead[0].Time = window.FirstTime
	if w.traits.Timed {
		lead[0].Time = window.Start
	}
	for i := range rest {
		row.results[i].setCell(&rest[i], w.outputs[i].TextKind)
	}
	if w.places != nil {
		w.roundFloats(rest)
	}
	w.out.Emit(window, lead, rest)
}

func (w *rowWriter) roundFloats(cells []table.Cell) {
	for i := range cells {
		if cells[i].Kind != table.Float {
			continue
		}
		rounded := number.Round(cells[i].Float(), *w.places)
		if wrap := w.outputs[i].Function.wrap; wrap != nil {
			rounded = wrap(rounded)
		}
		cells[i] = table.FloatCell(rounded)
	}
}
