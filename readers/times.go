package readers

import (
	"bytes"

	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/readers/internal/format"
)

// fillTimes converts the time column, or a date and a time of day.
func (c *converter) fillTimes() {
	b := c.batch
	column := c.schema.TimeColumns[0]
	own := c.fileColumn(column)
	mark := c.marks.Columns[column]
	b.Times = table.Resize(b.Times, b.Len)
	if c.schema.Time.LacksYear {
		b.Readings = table.Resize(b.Readings, b.Len)
	}
	isWholeCell := own >= 0 && len(c.schema.TimeColumns) == 1 && !c.schema.Time.LacksYear
	switch {
	case !isWholeCell || c.schema.Nulls.MayBeTime || mark == number.Unclear:
		c.misses = format.MissAll(b.Len, c.misses[:0])
	case c.schema.Axis.Numeric:
		c.misses = b.block.Ticks(own, mark, c.schema.Axis.Scale, b.Times, c.misses[:0])
	default:
		c.misses = b.block.Instants(own, c.times.clock(), b.Times, c.misses[:0])
	}
	for _, row := range c.misses {
		c.fillTime(row, column)
	}
}

// fillTime converts one row that the fast path has missed.
func (c *converter) fillTime(row int32, column int) {
	b := c.batch
	cell := b.cell(column, int(row))
	var why *cellFault
	if len(c.schema.TimeColumns) > 1 {
		cell, why = c.joinTimeOfDay(cell, int(row))
	}
	var ticks, repeat int64
	switch {
	case why != nil:
	case c.schema.Time.LacksYear:
		b.Readings[row], why = c.times.parseWithoutYear(cell)
	default:
		ticks, repeat, why = c.times.parse(cell, c.marks)
	}
	b.Times[row] = ticks
	switch {
	case why != nil && c.plan.Time == table.TimeOptional && why.topic == "" && !why.misleads:
		b.Times[row] = table.NoTime
	case why != nil:
		b.Bad = append(b.Bad, c.badRow(row, column, cell.Text, why))
	case c.ambiguous == Later:
		b.Times[row] += repeat
	case c.ambiguous == "" && repeat != 0:
		b.Folds = append(b.Folds, table.Fold{Row: row, Repeat: repeat})
	}
}

var notMidnight = &cellFault{
	problem: "has a time of day of its own, so the next column of --time cannot give one (--time chooses the columns)",
}

// joinTimeOfDay puts a row's time of day after its date. If the date has a time of its own, that must be midnight.
func (c *converter) joinTimeOfDay(date table.Cell, row int) (table.Cell, *cellFault) {
	text := bytes.TrimSpace(date.Text)
	timeOfDay := bytes.TrimSpace(c.batch.cell(c.schema.TimeColumns[1], row).Text)
	if c.schema.Nulls.IsMissing(text) || c.schema.Nulls.IsMissing(timeOfDay) {
		return table.Cell{}, missingTime
	}
	join := func(day []byte) table.Cell {
		c.scratch = append(c.scratch[:0], day...)
		c.scratch = append(c.scratch, ' ')
		c.scratch = append(c.scratch, timeOfDay...)
		return table.Cell{Kind: table.String, Text: c.scratch}
	}
	spelling := c.schema.Spellings[c.schema.TimeColumns[0]]
	isBareDate := len(text) <= len("2024-01-31") && bytes.IndexByte(text, ':') < 0
	if joined := join(text); isBareDate || spelling.Format.Matches(joined.Text) {
		return joined, nil
	}
	day, isMidnight := spelling.CutClock(text)
	if !isMidnight {
		return date, notMidnight
	}
	return join(day), nil
}
