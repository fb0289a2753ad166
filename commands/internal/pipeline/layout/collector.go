package layout

import (
	"tsthin/internal/simd"
	"tsthin/internal/spill"
	"tsthin/internal/table"
)

// Collector packs the results of one reducer. It implements table.Output, and belongs to one goroutine.
type Collector struct {
	layout  *Layout
	decoder table.Decoder
	add     func(key spill.Key, result []byte) error // must copy what it keeps of result
	kept    *[]int32                                 // if set, Keep appends to this list and does not call add
	err     error
	result  []byte // the result that is being packed
	scratch []byte // for the text of a time

	// These are used if the layout spells keys. For each series, keys has the place of its first row, and then
	// that row's key cells, all packed. It is nil until the key is noted.
	keys       table.BySeries[[]byte]
	keyPage    []byte // holds the keys of many series, which saves an allocation for each
	keyRow     table.Row
	notedCount int32 // how many series have their keys noted
}

// Err returns the first failure. Later results are dropped.
func (c *Collector) Err() error { return c.err }

// KeepIn makes later calls of Keep append the numbers of the source's rows to list, and pack no results.
func (c *Collector) KeepIn(list *[]int32) { c.kept = list }

// submit hands c.result to add, under the key that orders it in the output.
func (c *Collector) submit(key spill.Key) {
	if c.err == nil {
		c.err = c.add(key, c.result)
	}
	c.result = table.Reuse(c.result)
}

// Keep implements table.Output.
func (c *Collector) Keep(rows *table.Rows, lo, hi int) {
	if c.kept != nil {
		*c.kept = append(*c.kept, rows.Index[lo:hi]...)
		return
	}
	for i := lo; i < hi; i++ {
		c.result = startResult(c.result, rows.Time(i), rows.Place(i))
		c.result = rows.AppendRecord(c.result, i)
		endRecord(c.result)
		c.submit(spill.Key{Major: rows.Position(i)})
	}
}

// KeepAs implements table.Output.
func (c *Collector) KeepAs(position int64, row *table.Row, more []table.Cell) {
	c.result = startResult(c.result, row.Time, row.Place)
	c.result = append(c.result, row.Record...)
	endRecord(c.result)
	c.result = appendCells(c.result, more)
	c.submit(spill.Key{Major: position})
}

// Emit implements table.Output.
func (c *Collector) Emit(window *table.Window, lead, rest []table.Cell) {
	c.startComputed(window, nil, lead)
	c.result = appendCells(c.result, rest)
	c.submit(spill.Key{Major: window.Position, Minor: window.Rank})
}

// Prefetch implements table.Prefetcher. It prefetches the series' keys.
func (c *Collector) Prefetch(runs []table.Run) {
	for _, run := range runs {
		simd.PrefetchSlice(*c.keys.At(run.Series))
	}
}

// startComputed packs the start of a computed result: the header, the lead cells and the keys.
// Messages about the result will name the place of row or, if row is nil, of the series' first row.
func (c *Collector) startComputed(window *table.Window, row *table.Row, lead []table.Cell) {
	place, keys := table.CutPlace(*c.keys.At(window.Series))
	if row != nil {
		place = row.Place
	}
	time := window.FirstTime
	if c.layout.TimedWindows {
		time = window.Start
	}
	c.result = startResult(c.result, time, place)
	for i := range lead {
		if lead[i].Kind == table.Instant && c.layout.Epoch != nil {
			c.result = c.appendTime(c.result, lead[i].Time)
		} else {
			c.result = lead[i].Pack(c.result)
		}
	}
	c.result = append(c.result, keys...)
}

// appendTime packs the cell of a computed time.
func (c *Collector) appendTime(dst []byte, time int64) []byte {
	c.scratch = c.scratch[:0]
	cell := c.layout.timeCell(time, &c.scratch)
	return cell.Pack(dst)
}

// NoteKeys notes how the first row of each new series spells its keys.
// It must see a series' first run before the reducer does.
func (c *Collector) NoteKeys(rows *table.Rows, runs []table.Run) {
	if !c.layout.spellsKeys() {
		return
	}
	for _, run := range runs {
		if *c.keys.At(run.Series) == nil {
			rows.CopyRow(&c.keyRow, int(run.From))
			c.NoteKeyAt(run.Series, &c.keyRow)
		}
	}
}

// NoteKeyAt is NoteKeys for one row.
func (c *Collector) NoteKeyAt(series int32, row *table.Row) {
	const pageSize = 16 << 10
	keys := c.keys.At(series)
	if *keys != nil {
		return
	}
	c.result = table.AppendPlace(c.result[:0], row.Place)
	if len(c.layout.Keys) > 0 {
		cells := c.cellsOf(row)
		for _, column := range c.layout.Keys {
			c.result = cells[column].Pack(c.result)
		}
	}
	if len(c.result) > cap(c.keyPage)-len(c.keyPage) {
		c.keyPage = make([]byte, 0, max(len(c.result), pageSize))
	}
	start := len(c.keyPage)
	c.keyPage = append(c.keyPage, c.result...)
	*keys = c.keyPage[start:]
	c.notedCount++
}

// NotedKeyCount counts the series whose keys are noted. Once that is all of them, NoteKeys has nothing to do.
func (c *Collector) NotedKeyCount() int32 { return c.notedCount }

// AdoptSeries replaces NoteKeys for a series whose key other has noted, and knows as numberInOther. Both collectors then
// spell the keys as the series' first row does. Neither collector may be in use on another goroutine.
func (c *Collector) AdoptSeries(series int32, other *Collector, numberInOther int32) {
	*c.keys.At(series) = *other.keys.At(numberInOther)
}

// cellsOf decodes a row's record. If that fails, it notes the error and returns nulls.
func (c *Collector) cellsOf(row *table.Row) []table.Cell {
	cells, err := c.decoder.Cells(row)
	if err == nil {
		return cells
	}
	if c.err == nil {
		c.err = err
	}
	return make([]table.Cell, len(c.layout.Input.Columns))
}
