package readers

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/readers/internal/format"
)

// converter fills batches from blocks. The formats' fast paths do what they can, and it does the rest.
type converter struct {
	*reading
	plan    *table.Plan
	slot    *slot
	clock   *timestamp.Clock
	misses  []int32
	scratch []byte
	counted []int32 // 0, 1, 2...
	watched []int
	texts   table.Texts // of a column that is only looked at
}

func (c *converter) fill(s *slot) {
	c.slot = s
	n, plan := s.block.Len(), c.plan
	for len(c.counted) < n {
		c.counted = append(c.counted, int32(len(c.counted)))
	}
	s.Len = n
	s.Source = s
	s.Rows.Batch = &s.Batch
	s.Index, s.Times, s.Folds = append(s.Index[:0], c.counted[:n]...), s.Times[:0], s.Folds[:0]
	if len(c.schema.TimeColumns) > 0 && (plan.Time == table.TimeRequired || plan.Time == table.TimeOptional && !c.schema.Axis.Numeric) {
		s.Times = table.Resize(s.Times, n)
		c.fillTimes()
	}
	s.Keys, s.Numbers, s.Texts = table.Resize(s.Keys, len(plan.Keys)), table.Resize(s.Numbers, len(plan.Numbers)), table.Resize(s.Texts, len(plan.Texts))
	for i, column := range plan.Keys {
		c.fillTexts(column, &s.Keys[i], true)
	}
	for i, column := range plan.Numbers {
		if !plan.Paired {
			c.fillNumbers(column, &s.Numbers[i])
		}
	}
	pair := 0
	for i, column := range plan.Texts {
		if plan.Paired && pair < len(plan.Numbers) && plan.Numbers[pair] == column {
			c.fillPair(column, &s.Numbers[pair], &s.Texts[i])
			pair++
		} else {
			c.fillTexts(column, &s.Texts[i], false)
		}
	}
	c.tallyWords()
	c.watchForComma()
	if len(s.Bad) > 1 {
		slices.SortStableFunc(s.Bad, func(a, b table.BadRow) int { return cmp.Compare(a.Place.Line, b.Place.Line) })
		s.Bad = slices.CompactFunc(s.Bad, func(a, b table.BadRow) bool { return a.Place == b.Place && (a.Doubt == nil) == (b.Doubt == nil) })
	}
}

// cellFault is why a cell was not read.
type cellFault struct {
	problem  string      // completes a sentence about the value
	topic    table.Topic // set if it is only in doubt
	misleads bool        // it shows that other cells may have been misread
	value    string      // set if a doubt needs another spelling than the cell's
}

func (c *converter) reject(row int32, column int, text []byte, f *cellFault, timed bool) {
	bad := table.BadRow{Row: row, Place: table.Place{Line: c.slot.block.Line(int(row))}, Timed: timed}
	switch name := fault.Quote(c.schema.Columns[column].Name); {
	case f.topic != "":
		bad.Doubt = &table.DoubtError{Topic: f.topic, Column: column, Value: cmp.Or(f.value, string(text))}
	case f == missingTime:
		bad.Problem = fmt.Sprintf("the time in column %s is missing", name)
	default:
		bad.Problem = fmt.Sprintf("%s in column %s %s", fault.Quote(text), name, f.problem)
	}
	c.slot.Bad = append(c.slot.Bad, bad)
}

func (c *converter) fillTimes() {
	s, column := c.slot, c.schema.TimeColumns[0]
	own := s.part.binding.columns[column]
	mark := s.part.marks.columns[column]
	if c.lacksYear {
		s.Readings = table.Resize(s.Readings, s.Len)
	}
	switch {
	case own < 0 || len(c.schema.TimeColumns) > 1 || c.nulls.timely || c.lacksYear || mark == number.Unclear:
		c.misses = format.MissAll(s.Len, c.misses[:0])
	case c.schema.Axis.Numeric:
		c.misses = s.block.Ticks(own, mark, c.schema.Axis.Scale, s.Times, c.misses[:0])
	default:
		c.misses = s.block.Instants(own, c.timeClock(), s.Times, c.misses[:0])
	}
	for _, row := range c.misses {
		cell := s.cell(column, int(row))
		var t, repeat int64
		var f *cellFault
		if len(c.schema.TimeColumns) > 1 {
			cell, f = c.join(cell, int(row))
		}
		if f == nil && c.lacksYear {
			s.Readings[row], f = c.partialTime(cell)
		} else if f == nil {
			t, repeat, f = c.time(cell, s.part.marks)
		}
		s.Times[row] = t
		switch {
		case f != nil && f.topic == "" && !f.misleads && c.plan.Time == table.TimeOptional:
			s.Times[row] = table.NoTime
		case f != nil:
			c.reject(row, column, cell.Text, f, false)
		case c.ambiguous == Later:
			s.Times[row] += repeat
		case c.ambiguous == "" && repeat != 0:
			s.Folds = append(s.Folds, table.Fold{Row: row, Repeat: repeat})
		}
	}
}

var notMidnight = &cellFault{problem: "has a time of day of its own, so the next column of --time cannot give one (--time chooses the columns)"}

// join puts the time of day after a date, whose own clock may only read midnight.
func (c *converter) join(date table.Cell, row int) (table.Cell, *cellFault) {
	text := bytes.TrimSpace(date.Text)
	clock := bytes.TrimSpace(c.slot.cell(c.schema.TimeColumns[1], row).Text)
	if c.nulls.isMissing(text) || c.nulls.isMissing(clock) {
		return table.Cell{}, missingTime
	}
	joined := func(day []byte) table.Cell {
		c.scratch = append(append(append(c.scratch[:0], day...), ' '), clock...)
		return table.Cell{Kind: table.String, Text: c.scratch}
	}
	const longestBareDate = len("2024-01-31")
	spelling := c.spellings[c.schema.TimeColumns[0]]
	if len(text) <= longestBareDate && bytes.IndexByte(text, ':') < 0 || spelling.Format.Matches(joined(text).Text) {
		return joined(text), nil
	}
	day, isMidnight := spelling.CutClock(text)
	if !isMidnight {
		return date, notMidnight
	}
	return joined(day), nil
}

func (c *converter) fillNumbers(column int, out *table.Numbers) {
	s := c.slot
	own := s.part.binding.columns[column]
	mark := s.part.marks.columns[column]
	switch out.Reset(s.Len); {
	case own < 0 && s.part.fixed[column].Kind == table.Null:
		for i := range out.Floats {
			out.Floats[i] = number.Null()
		}
		out.HasNull = true
		return
	case own < 0 || c.schema.Columns[column].Kind != table.NumberColumn || mark == number.Unclear:
		c.misses = format.MissAll(s.Len, c.misses[:0])
	default:
		c.misses = s.block.Numbers(own, mark, out, c.misses[:0])
	}
	for _, row := range c.misses {
		cell := s.cell(column, int(row))
		n, f := c.number(cell, column)
		if out.Set(int(row), n); f != nil {
			c.reject(row, column, cell.Text, f, true)
		}
	}
	if len(c.nulls.numbers) > 0 {
		c.nullByValue(column, out)
	}
}

func (c *converter) nullByValue(column int, out *table.Numbers) {
	// -999.9 as a float32 is not -999.9, yet it is what the token means.
	leaf := c.schema.Columns[column].Leaf
	isFloat32 := leaf != nil && leaf.Width() == 4 && !c.schema.Columns[column].Integers
	for i, near := range out.Floats {
		rounded := func(token number.Number) bool { return float64(float32(token.Float)) == near }
		if c.nulls.isNumber(out.At(i)) || isFloat32 && slices.ContainsFunc(c.nulls.numbers, rounded) {
			out.Set(i, number.Number{Float: number.Null()})
		}
	}
}
