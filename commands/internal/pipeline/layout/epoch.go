package layout

import (
	"errors"
	"math"
	"time"

	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// Epoch spells the ticks of an axis as counts of some unit since 1970. No digit is lost.
type Epoch struct {
	places int // a tick is 10^-places of the unit; negative if it is longer than the unit
}

// NewEpoch returns the Epoch for a unit, or nil if the axis counts in that unit already.
// The text of an error is meant to follow the name of the unit.
func NewEpoch(axis timestamp.Axis, unit time.Duration) (*Epoch, error) {
	places := timestamp.PlacesOfNanosecond(unit)
	switch {
	case !axis.Numeric: // A tick is a nanosecond.
	case axis.Unit == 0:
		return nil, timestamp.ErrNoUnit
	case axis.Unit == unit:
		return nil, nil
	default:
		places += axis.Scale - timestamp.PlacesOfNanosecond(axis.Unit)
	}
	if places > timestamp.MaxScale {
		return nil, errors.New("is too long a unit for times with so many decimals")
	}
	return &Epoch{places: places}, nil
}

// Append spells a time, with a fraction if the count is not whole.
func (e *Epoch) Append(dst []byte, ticks int64) []byte {
	if count := e.integer(ticks); count != table.NoInteger {
		return number.AppendInt(dst, count)
	}
	if e.places >= 0 {
		return number.AppendFixed(dst, ticks, e.places)
	}
	return append(number.AppendInt(dst, ticks), "000000000"[:-e.places]...)
}

// integer returns a time as a count of units, or table.NoInteger if the count has a fraction or is too large.
func (e *Epoch) integer(ticks int64) int64 {
	if e.places >= 0 {
		ticksPerUnit := number.Pow10(e.places)
		if ticks%ticksPerUnit != 0 || ticks == table.NullInteger {
			return table.NoInteger
		}
		return ticks / ticksPerUnit
	}
	unitsPerTick := number.Pow10(-e.places)
	if maxTicks := math.MaxInt64 / unitsPerTick; ticks > maxTicks || ticks < -maxTicks {
		return table.NoInteger
	}
	return ticks * unitsPerTick
}

// cell returns a time as a cell. Any text that it needs is appended to scratch.
func (e *Epoch) cell(ticks int64, scratch *[]byte) table.Cell {
	if count := e.integer(ticks); count != table.NoInteger {
		return table.IntegerCell(count)
	}
	start := len(*scratch)
	*scratch = e.Append(*scratch, ticks)
	return table.Cell{Kind: table.Number, Text: (*scratch)[start:]}
}

// countColumn describes a column of counts. It is marked as decimals, so that it gets no type that would round them.
func countColumn(name string) table.Column {
	return table.Column{Name: name, Kind: table.NumberColumn, Integers: true, Decimals: true}
}
