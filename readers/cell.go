package readers

import (
	"bytes"
	"errors"

	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// The slow and complete reading of one cell as a number or a time.

var (
	missingTime = &cellFault{}
	doubtedMark = &cellFault{topic: table.DecimalMark}
)

// plainNumber appends a cell as number.Parse reads it, if it is a number.
func plainNumber(dst []byte, cell table.Cell, mark number.Mark) ([]byte, bool) {
	if cell.Kind == table.Number {
		return append(dst, cell.Text...), true
	}
	return mark.AppendPlain(dst, bytes.TrimSpace(cell.Text))
}

func notNumber(cell table.Cell, column int, marks *marks) *cellFault {
	if f := marks.doubt(cell, column); f != nil {
		return f
	}
	text := bytes.TrimSpace(cell.Text)
	if number.EvidenceOf(text) != number.NoNumber {
		return &cellFault{problem: "has another decimal mark than most numbers in that column (--decimal says which is right; --null reads it as missing)"}
	}
	token := "TOKEN"
	if len(text) <= 40 {
		token = fault.Argument(string(text))
	}
	return &cellFault{problem: "is not a number (--null " + token + " reads it as missing)"}
}

// number returns null along with a fault.
func (c *converter) number(cell table.Cell, column int) (number.Number, *cellFault) {
	null, text := number.Number{Float: number.Null()}, bytes.TrimSpace(cell.Text)
	if c.nulls.isMissing(text) {
		return null, nil
	}
	switch c.schema.Columns[column].Kind {
	case table.BoolColumn:
		if !isBool(text) {
			return null, &cellFault{problem: "is neither true nor false (--null reads it as missing)"}
		}
		return number.FromInt(int64(len("false") - len(text))), nil
	case table.TimeColumn:
		reading, err := c.spellings[column].Parse(text)
		if err != nil {
			return null, timeFault(err, text)
		}
		return number.FromInt(reading.Clock - reading.Offset), nil
	}
	marks := c.slot.part.marks
	var ok bool
	c.scratch, ok = plainNumber(c.scratch[:0], cell, marks.columns[column])
	if !ok {
		return null, notNumber(cell, column, marks)
	}
	n, _ := number.Parse(c.scratch)
	return n, nil
}

func (c *converter) timeClock() *timestamp.Clock {
	if c.clock == nil {
		c.clock = &timestamp.Clock{Spelling: c.spellings[c.schema.TimeColumns[0]], Zone: c.zone, NeedOffset: c.needsZone}
		c.clock.RefuseOffset = !c.schema.Axis.Offsets
	}
	return c.clock
}

func (c *converter) time(cell table.Cell, marks *marks) (t, repeat int64, f *cellFault) {
	text := bytes.TrimSpace(cell.Text)
	if c.nulls.isMissing(text) {
		return 0, 0, missingTime
	}
	if c.schema.Axis.Numeric {
		t, f = c.ticks(cell, marks)
		return t, 0, f
	}
	var padded [timestamp.Slack]byte
	copy(padded[:], text)
	if t, ok := c.timeClock().Recall(padded[:], 0, len(text)); ok {
		return t, 0, nil
	}
	t, repeat, err := c.timeClock().Instant(text)
	if err != nil {
		return 0, 0, timeFault(err, text)
	}
	return t, repeat, nil
}

// partialTime reads a time whose format has no year. The rows before it have to complete it.
func (c *converter) partialTime(cell table.Cell) (timestamp.Reading, *cellFault) {
	text := bytes.TrimSpace(cell.Text)
	if c.nulls.isMissing(text) {
		return timestamp.Reading{}, missingTime
	}
	clock := c.timeClock()
	reading, err := clock.Spelling.Parse(text)
	if err == nil && reading.HasOffset && clock.RefuseOffset {
		err = timestamp.ErrOffset
	}
	if err != nil {
		return reading, timeFault(err, text)
	}
	return reading, nil
}

func timeFault(err error, text []byte) *cellFault {
	switch {
	case errors.Is(err, timestamp.ErrOrder):
		return &cellFault{topic: table.DateOrder}
	case errors.Is(err, timestamp.ErrOffset):
		return &cellFault{topic: table.TimeOffset}
	case errors.Is(err, timestamp.ErrNoOffset):
		return &cellFault{problem: "has no offset, so --tz needs --input-tz"}
	case errors.Is(err, timestamp.ErrNoSuchDay) && timestamp.OrderShownBy(text) != timestamp.UnknownOrder:
		return &cellFault{problem: err.Error() + " in this column's order of day and month (--date-order sets it)", misleads: true}
	}
	return &cellFault{problem: err.Error()}
}

func (c *converter) ticks(cell table.Cell, marks *marks) (int64, *cellFault) {
	column := c.schema.TimeColumns[0]
	var ok bool
	c.scratch, ok = plainNumber(c.scratch[:0], cell, marks.columns[column])
	if !ok || number.IsWord(c.scratch) {
		if f := marks.doubt(cell, column); f != nil {
			return 0, f
		}
		return 0, &cellFault{problem: "is not a number, as the times before it are"}
	}
	ticks, exact, err := number.Fixed(c.scratch, c.schema.Axis.Scale)
	if err == nil && (exact || c.rounds) {
		return ticks, nil
	}
	if _, _, wholeErr := number.Fixed(c.scratch, 0); wholeErr == nil && (err != nil || c.mayRefine) {
		return 0, &cellFault{topic: table.TimeScale, value: string(c.scratch)}
	}
	return 0, &cellFault{problem: "is out of range: with the places that this column needs, a time must fit 64 bits"}
}
