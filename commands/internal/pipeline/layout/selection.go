package layout

import (
	"cmp"
	"slices"
	"strconv"

	"tsthin/internal/spill"
	"tsthin/internal/table"
)

// Selection returns what turns a reducer's picks, which are rows of pool, into the collector's results.
func (c *Collector) Selection(pool *table.RowPool) table.Selection {
	switch c.layout.Kind {
	case Long:
		return &longSelection{picker: picker{collector: c, pool: pool}}
	case Windows:
		return &windowsSelection{picker: picker{collector: c, pool: pool}}
	}
	return &rowsSelection{collector: c, pool: pool}
}

// rowsSelection keeps each picked row. Several columns or windows may pick the same row.
// rowsSelection drops most such repeats, and the writer drops the rest.
type rowsSelection struct {
	collector *Collector
	pool      *table.RowPool
	row       table.Row
	recent    [4096]int64 // a cache of the positions of kept rows, each plus one so that zero means empty
}

func (s *rowsSelection) Select(_ *table.Window, picks []table.Pick) {
	row := &s.row
	for _, pick := range picks {
		s.pool.View(row, pick.Row)
		recent := &s.recent[uint64(row.Position)%uint64(len(s.recent))]
		if s.pool.MarkWritten(pick.Row) || *recent == row.Position+1 {
			continue
		}
		*recent = row.Position + 1
		s.collector.KeepAs(row.Position, row, nil)
	}
}

// picker decodes each picked row once, however many columns have picked it.
type picker struct {
	collector *Collector
	pool      *table.RowPool
	rows      []table.Row // the row of each of the latest picks
	order     []int       // indexes into rows, in input order
}

// eachWithCells sets p.rows, and then visits the picks in input order, each with its index and the cells of its row.
func (p *picker) eachWithCells(picks []table.Pick, visit func(i int, cells []table.Cell)) {
	p.rows = table.Resize(p.rows, len(picks))
	p.order = p.order[:0]
	for i, pick := range picks {
		p.pool.View(&p.rows[i], pick.Row)
		p.order = append(p.order, i)
	}
	slices.SortFunc(p.order, func(a, b int) int { return cmp.Compare(p.rows[a].Position, p.rows[b].Position) })
	var cells []table.Cell
	position := int64(-1)
	for _, i := range p.order {
		if row := &p.rows[i]; row.Position != position {
			cells = p.collector.cellsOf(row)
			position = row.Position
		}
		visit(i, cells)
	}
}

func instant(time int64) table.Cell { return table.Cell{Kind: table.Instant, Time: time} }

// longSelection makes a row of each pick: its time, its keys, the name of its column, and its value.
type longSelection struct{ picker }

func (s *longSelection) Select(_ *table.Window, picks []table.Pick) {
	c := s.collector
	s.eachWithCells(picks, func(i int, cells []table.Cell) {
		row := &s.rows[i]
		column := c.layout.Values[picks[i].Column]
		name := table.Cell{Kind: table.String, Text: []byte(c.layout.Input.Columns[column].Name)}
		c.result = startResult(c.result, row.Time, row.Place)
		c.result = c.appendTime(c.result, row.Time)
		for _, key := range c.layout.Keys {
			c.result = cells[key].Pack(c.result)
		}
		c.result = name.Pack(c.result)
		c.result = cells[column].Pack(c.result)
		c.submit(spill.Key{Major: row.Position, Minor: uint32(picks[i].Column)})
	})
}

// windowsSelection makes a small table of each window, whose i-th row holds each column's i-th pick.
type windowsSelection struct {
	picker
	packed []byte
	spans  []table.Span // for each pick: its time and value in packed
	starts []int        // the picks of column c are those from starts[c] up to starts[c+1]
}

func (s *windowsSelection) Select(window *table.Window, picks []table.Pick) {
	c := s.collector
	s.pack(picks)
	height := s.findColumns(picks)
	var first *table.Row
	if len(picks) > 0 {
		first = &s.rows[0]
	} else if c.layout.PadsWindows {
		height = 1
	}
	lead := []table.Cell{instant(window.Start), instant(window.End)}
	if !c.layout.TimedWindows {
		lead = []table.Cell{{Kind: table.Number, Text: strconv.AppendInt(nil, window.Start, 10)}}
	}
	var noPick [2]table.Cell // a null time and a null value
	for row := range height {
		c.startComputed(window, first, lead)
		for column := range c.layout.Values {
			if i := s.starts[column] + row; i < s.starts[column+1] {
				c.result = append(c.result, s.packed[s.spans[i].Start:s.spans[i].End]...)
			} else {
				c.result = appendCells(c.result, noPick[:])
			}
		}
		c.submit(spill.Key{Major: window.Position, Minor: window.Rank})
	}
}

// pack packs the time and the value of each pick.
func (s *windowsSelection) pack(picks []table.Pick) {
	s.packed = s.packed[:0]
	s.spans = table.Resize(s.spans, len(picks))
	s.eachWithCells(picks, func(i int, cells []table.Cell) {
		start := len(s.packed)
		column := s.collector.layout.Values[picks[i].Column]
		s.packed = s.collector.appendTime(s.packed, s.rows[i].Time)
		s.packed = cells[column].Pack(s.packed)
		s.spans[i] = table.Span{Start: uint32(start), End: uint32(len(s.packed))}
	})
}

// findColumns sets s.starts, and returns the greatest number of picks that a column has.
func (s *windowsSelection) findColumns(picks []table.Pick) int {
	columns := len(s.collector.layout.Values)
	s.starts = table.Resize(s.starts, columns+1)
	clear(s.starts)
	for _, pick := range picks {
		s.starts[pick.Column+1]++
	}
	maxPicks := slices.Max(s.starts)
	for column := range columns {
		s.starts[column+1] += s.starts[column]
	}
	return maxPicks
}
