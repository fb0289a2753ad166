package infer

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"tsthin/internal/number"
	"tsthin/internal/table"
)

// An amount is a number with a unit or a currency sign, such as 41.5 W. A column whose amounts all have
// the same unit is numeric, and has that Unit. Zero is the only number that may lack the unit in such a column.

// amountTally counts what the cells of a column look like as amounts.
type amountTally struct {
	unit       string    // of the first amount
	count      int       // amounts with that unit
	otherUnits int       // amounts with another unit
	zeros      int       // numbers that need no unit: zero, NaN and the infinities
	absent     int       // cells such as [N/A]
	words      WordTally // the cells that are neither amounts, numbers nor absent
	bare       *profile  // of the counted amounts without their unit; nil until there is one
}

// add takes a cell that is not null.
func (a *amountTally) add(text []byte, isNumber bool) {
	if isNumber {
		if IsUnitless(text) {
			a.zeros++
		}
		return
	}
	// CutUnit is slow, so give up on a column that has shown many words and no amount.
	if a.count == 0 && a.words.hasTooMany() {
		return
	}
	bare, unit, isAmount := number.CutUnit(text)
	switch {
	case IsAbsentAmount(text):
		a.absent++
	case !isAmount:
		a.words.addWord(digestIfLong(text))
	case a.count > 0 && string(unit) != a.unit:
		a.otherUnits++
	default:
		if a.count == 0 {
			a.unit = string(unit)
			a.bare = new(profile)
		}
		a.count++
		a.bare.cells++
		a.bare.addValue(bare)
		a.bare.addSpelling(table.Untyped, bare, number.EvidenceOf(bare))
	}
}

// falls reports whether some amount in the first unit is less than the one before it.
func (a *amountTally) falls() bool { return a.bare != nil && a.bare.falls }

// IsAbsentAmount reports whether text is what GPU monitors write for a missing reading. It is null only in a column of
// amounts.
func IsAbsentAmount(text []byte) bool {
	return string(text) == "[N/A]" || string(text) == "[Not Supported]"
}

// IsUnitless reports a number that is the same in any unit: zero, NaN or an infinity.
func IsUnitless(text []byte) bool {
	return number.IsNaNOrInfinity(text) || bytes.IndexByte(text, '0') >= 0 && len(bytes.Trim(text, "+-0.,")) == 0
}

// holdsAmounts reports whether the column consists of amounts in one unit. It allows for a few distinct words, which stand for
// missing readings as they do among plain numbers.
func (p *profile) holdsAmounts() bool {
	a := &p.amounts
	isUniform := a.count > 0 && a.otherUnits == 0 && a.zeros == p.numbers
	isCodes := isUniform && a.bare.isIdentifiers() // such as 007A
	isDates := p.dates > 0 || p.timesOfDay > 0
	return isUniform && !isCodes && !isDates && !a.words.hasTooMany() && p.mostly(a.count+a.zeros+a.absent)
}

// inferUnits makes the columns of amounts numeric. A column of --values may mix units: it gets the unit of its first amount,
// if the amounts in that unit outnumber the plain numbers other than zero.
func (in *inference) inferUnits(columns []int) {
	s := in.schema
	for _, column := range columns {
		c := &s.Columns[column]
		p := in.profiles[column]
		showsNoValue := p.cells == p.amounts.absent
		hasMoreAmountsThanNumbers := p.amounts.count > p.numbers-p.amounts.zeros
		unit := ""
		switch {
		case showsNoValue:
			var isKnown bool
			unit, isKnown = in.learned.units[c.Name]
			c.MayGetUnit = !isKnown && !in.input.IsLive
		case p.holdsAmounts(), s.IsNamed[column] && hasMoreAmountsThanNumbers:
			unit = p.amounts.unit
		}
		staysText := in.learned.mixesUnits[c.Name] || slices.Contains(s.Keys, column)
		switch {
		case unit == "" || in.mayBeTime(column):
			// The column stays as it is. The unit of a time is left to inferElapsed.
		case staysText && !s.IsNamed[column]:
			c.Kind = table.TextColumn
			c.Numerals = false
		default:
			in.setUnit(column, unit)
		}
	}
}

// setUnit makes a column numeric, with a unit.
func (in *inference) setUnit(column int, unit string) {
	c := &in.schema.Columns[column]
	c.Kind = table.NumberColumn
	c.Unit = unit
	c.Numerals = false
	c.Integers = false
	in.profiles[column].adoptAmounts()
}

// adoptAmounts adds what the amounts show about the decimal mark to the column's own counts.
func (p *profile) adoptAmounts() {
	p.falls = true // This keeps the column from being taken for a time because it rises.
	if bare := p.amounts.bare; bare != nil {
		p.commaHints += bare.commaHints
		p.decimalPoints += bare.decimalPoints
		p.doubtfulPoints += bare.doubtfulPoints
	}
}

// mayBeTime reports a column that is the time by a flag or its name, or would be if it were numeric.
func (in *inference) mayBeTime(column int) bool {
	s := in.schema
	if len(in.flags.Time) > 0 || in.flags.NoTime {
		named, _ := s.Find("--time", in.flags.Time) // A wrong name is reported when the time is settled.
		return slices.Contains(named, column)
	}
	nameOf := func(column int) string { return strings.ToLower(strings.TrimSpace(s.Columns[column].Name)) }
	// The names t and x make a column the time only if no other column has dates or one of the timeNames.
	if name := nameOf(column); name != "t" && name != "x" {
		return slices.Contains(timeNames, name)
	}
	return !slices.ContainsFunc(s.All(), func(other int) bool {
		return s.Columns[other].Kind == table.TimeColumn || slices.Contains(timeNames, nameOf(other))
	})
}

// FindUnit learns the unit of a column that is empty in the probe. The first cell that is neither absent nor unitless decides.
// If that cell is no amount, the column has no unit.
func (l *Learned) FindUnit(ctx context.Context, sample Sample, schema *Schema, column int) error {
	name := schema.Columns[column].Name
	l.units[name] = ""
	return searchColumn(ctx, sample, schema, column, func(text []byte) bool {
		_, unit, _ := number.CutUnit(text)
		l.units[name] = string(unit)
		return !IsAbsentAmount(text) && !IsUnitless(text)
	})
}

// NoteMixedUnits records that a column of amounts has more than one unit.
func (l *Learned) NoteMixedUnits(schema *Schema, column int) {
	l.mixesUnits[schema.Columns[column].Name] = true
}
