package infer

import (
	"bytes"
	"context"
	"strconv"
	"time"

	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// A numeric time may have a unit in its cells, as "0.5 s" has. All times are then converted to the unit of the first.

// secondUnits are the spellings of the units that an axis can have. They differ by powers of ten, so one column may mix them.
var secondUnits = map[string]time.Duration{
	"s": time.Second, "sec": time.Second, "secs": time.Second, "seconds": time.Second,
	"ms": time.Millisecond, "msec": time.Millisecond,
	"us": time.Microsecond, "\u00b5s": time.Microsecond, "\u03bcs": time.Microsecond,
	"ns": time.Nanosecond,
}

// isElapsed reports cells that are mostly numbers with a unit of time.
func (p *profile) isElapsed() bool {
	a := &p.amounts
	isUnitOfTime := secondUnits[a.unit] != 0 || longUnit.MatchString(a.unit)
	return isUnitOfTime && p.mostly(a.count+a.otherUnits+a.zeros)
}

func (in *inference) holdsElapsed(column int) bool {
	p := in.profiles[column]
	return p != nil && p.isElapsed()
}

// StopwatchUnit is the Unit of a column of cells such as 25:10:00, which --time-unit has made a numeric time.
const StopwatchUnit = "h:mm:ss"

func (p *profile) isStopwatch() bool { return p.stopwatches > 0 && p.mostly(p.stopwatches) }

// inferElapsed is inferTicks for a column whose cells have a unit. axisUnit is zero if an axis cannot have that unit, as with
// minutes.
func (in *inference) inferElapsed(ctx context.Context, column int, unit string, axisUnit time.Duration) error {
	s := in.schema
	in.setUnit(column, unit)
	s.Columns[column].Leaf = nil
	s.IsNamed[column] = true
	s.Axis.Unit = axisUnit
	// The marks were settled before this column counted as numeric.
	if err := in.inferMarks(ctx); err != nil {
		return err
	}
	return in.inferTicks(ctx, column)
}

// BareTime returns a cell of numeric time without its unit, and the power of ten that converts it to the column's unit. In a
// column of seconds, "5 ms" gives 5 and -3. ok is false if the cell's unit is missing or cannot be converted.
func (s *Schema) BareTime(cell table.Cell) (bare table.Cell, power int, ok bool) {
	unit := s.Columns[s.TimeColumns[0]].Unit
	text := bytes.TrimSpace(cell.Text)
	if unit == StopwatchUnit {
		nanos, ok := timestamp.Stopwatch(text)
		digits := strconv.AppendInt(nil, nanos, 10)
		return table.Cell{Kind: table.Number, Text: digits}, -timestamp.PlacesOfNanosecond(s.Axis.Unit), ok
	}
	if unit == "" || IsUnitless(text) {
		return cell, 0, true
	}
	if text, found := number.WithoutUnit(text, unit); found {
		return table.Cell{Kind: table.Untyped, Text: text}, 0, true
	}
	text, cellUnit := cutSecondUnit(text)
	power = timestamp.PlacesOfNanosecond(cellUnit) - timestamp.PlacesOfNanosecond(secondUnits[unit])
	return table.Cell{Kind: table.Untyped, Text: text}, power, cellUnit != 0 && secondUnits[unit] != 0
}

// cutSecondUnit splits text after its last digit. The unit is zero if the rest is none of secondUnits.
func cutSecondUnit(text []byte) ([]byte, time.Duration) {
	end := bytes.LastIndexAny(text, "0123456789") + 1
	return text[:end], secondUnits[string(bytes.TrimSpace(text[end:]))]
}

// Shift multiplies a plain number by a power of ten, exactly. It may overwrite plain.
func Shift(plain []byte, power int) []byte {
	if power == 0 {
		return plain
	}
	if letterAt := bytes.IndexAny(plain, "eE"); letterAt >= 0 {
		exponent, _ := strconv.ParseInt(string(plain[letterAt+1:]), 10, 16) // A huge exponent is clamped, and stays out of range.
		power += int(exponent)
		plain = plain[:letterAt]
	}
	return strconv.AppendInt(append(plain, 'e'), int64(power), 10)
}
