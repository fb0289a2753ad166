package pipeline

import (
	"cmp"
	"slices"
	"strconv"

	"tsthin/internal/spill"
	"tsthin/internal/table"
)

func (c *collector) selection(layout Layout) table.Selection {
	switch layout {
	case Long:
		return &longLayout{collector: c}
	case Windows:
		return &windowsLayout{collector: c}
	}
	return &rowsLayout{collector: c}
}

// rowsLayout spares the collector most of the rows that several columns or windows pick.
type rowsLayout struct {
	*collector
	kept [4096]int64 // position + 1
}

func (l *rowsLayout) Select(_ *table.Window, picks []table.Pick) {
	for _, pick := range picks {
		row := pick.Row
		if recent := &l.kept[row.Position%int64(len(l.kept))]; !row.Kept && *recent != row.Position+1 {
			row.Kept, *recent = true, row.Position+1
			l.KeepAs(row.Position, row, nil)
		}
	}
}

// eachWithCells decodes a row once, however many columns have picked it.
func (c *collector) eachWithCells(picks []table.Pick, order *[]int, visit func(i int, cells []table.Cell)) {
	*order = (*order)[:0]
	for i := range picks {
		*order = append(*order, i)
	}
	slices.SortFunc(*order, func(a, b int) int { return cmp.Compare(picks[a].Row.Position, picks[b].Row.Position) })
	var cells []table.Cell
	position := int64(-1)
	for _, i := range *order {
		if row := picks[i].Row; row.Position != position {
			cells, position = c.cellsOf(row), row.Position
		}
		visit(i, cells)
	}
}

func instant(time int64) table.Cell { return table.Cell{Kind: table.Instant, Time: time} }

type longLayout struct {
	*collector
	order []int
}

func longColumns(s *Setting, t *Task) (lead, rest []table.Column) {
	value := s.Columns[t.Values[0]]
	for _, c := range s.copied(t.Values) {
		value.Decimals = value.Decimals || c.Decimals
		if value.Integers = value.Integers && c.Integers; value.Leaf != nil && (c.Leaf == nil || !c.Leaf.SameType(value.Leaf)) {
			value.Leaf = nil
		}
	}
	value.Name = "value"
	return []table.Column{s.TimeColumn(s.TimeName())}, []table.Column{{Name: "column", Kind: table.TextColumn}, value}
}

func (l *longLayout) Select(_ *table.Window, picks []table.Pick) {
	l.eachWithCells(picks, &l.order, func(i int, cells []table.Cell) {
		row, column := picks[i].Row, l.task.Values[picks[i].Column]
		time, name := instant(row.Time), table.Cell{Kind: table.String, Text: []byte(l.setting.Columns[column].Name)}
		l.result = time.Pack(appendResultHeader(l.result[:0], row.Time, row.Place))
		for _, key := range l.setting.Keys {
			l.result = cells[key].Pack(l.result)
		}
		l.result = cells[column].Pack(name.Pack(l.result))
		l.add(spill.Key{Major: row.Position, Minor: uint32(picks[i].Column)})
	})
}

type windowsLayout struct {
	*collector
	order  []int
	packed []byte
	spans  []table.Span // for each pick: its time and value in packed
	starts []int        // for each column: its first pick
}

func windowColumns(s *Setting, t *Task) (lead, rest []table.Column) {
	lead = []table.Column{{Name: "window_index", Kind: table.NumberColumn, Integers: true}}
	if t.TimedWindows {
		lead = []table.Column{s.TimeColumn("window_start"), s.TimeColumn("window_end")}
	}
	for _, c := range s.copied(t.Values) {
		rest = append(rest, s.TimeColumn(c.Name+"_time"), c)
	}
	return lead, rest
}

func (l *windowsLayout) Select(window *table.Window, picks []table.Pick) {
	l.packed, l.spans, l.starts = l.packed[:0], table.Resize(l.spans, len(picks)), table.Resize(l.starts, len(l.task.Values)+1)
	l.eachWithCells(picks, &l.order, func(i int, cells []table.Cell) {
		start, time := len(l.packed), instant(picks[i].Row.Time)
		l.packed = cells[l.task.Values[picks[i].Column]].Pack(time.Pack(l.packed))
		l.spans[i] = table.Span{Start: uint32(start), End: uint32(len(l.packed))}
	})
	clear(l.starts)
	for _, pick := range picks {
		l.starts[pick.Column+1]++
	}
	rows := slices.Max(l.starts)
	for column := range l.task.Values {
		l.starts[column+1] += l.starts[column]
	}
	var first *table.Row
	if len(picks) > 0 {
		first = picks[0].Row
	} else if l.task.PadsWindows {
		rows = 1
	}
	lead := []table.Cell{instant(window.Start), instant(window.End)}
	if !l.task.TimedWindows {
		lead = []table.Cell{{Kind: table.Number, Text: strconv.AppendInt(nil, window.Start, 10)}}
	}
	for row := range rows {
		l.startComputed(window, first, lead)
		for column := range l.task.Values {
			if i := l.starts[column] + row; i < l.starts[column+1] {
				l.result = append(l.result, l.packed[l.spans[i].Start:l.spans[i].End]...)
			} else {
				l.result = appendCells(l.result, make([]table.Cell, 2))
			}
		}
		l.add(spill.Key{Major: window.Position, Minor: window.Rank})
	}
}
