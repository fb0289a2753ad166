package condition

import (
	"bytes"
	"cmp"
	"math"

	"tsthin/internal/number"
	"tsthin/internal/table"
)

// The methods here apply a test to one cell, or to a summary of many. A Matcher does the same for whole columns, faster.

// outcomeOf turns -1, 0 and 1 into less, equal and greater.
func outcomeOf(comparison int) outcomes { return 1 << (comparison + 1) }

func (t *Test) acceptsAny(some outcomes) bool { return t.accepts&some != 0 }

// MeetsNull reports whether a null cell meets the test.
func (t *Test) MeetsNull() bool { return t.acceptsAny(null) }

// MeetsNumber reports whether a cell of the form Numbers meets the test. The cell may be null.
func (t *Test) MeetsNumber(cell number.Number) bool {
	switch {
	case number.IsNull(cell.Float):
		return t.MeetsNull()
	case math.IsNaN(cell.Float):
		return t.acceptsAny(unordered)
	}
	return t.acceptsAny(outcomeOf(cell.Compare(t.number)))
}

// MeetsTime reports whether a cell of the form Times meets the test. The cell may be null.
func (t *Test) MeetsTime(cell int64) bool {
	if cell == table.NoTime {
		return t.MeetsNull()
	}
	return t.acceptsAny(outcomeOf(cmp.Compare(cell, t.instant)))
}

// MeetsText reports whether a cell of the form Texts meets the test. The cell must not be null.
func (t *Test) MeetsText(cell []byte) bool {
	switch {
	case t.pattern == nil:
		return t.acceptsAny(outcomeOf(bytes.Compare(cell, t.text)))
	case t.pattern.Match(cell):
		return t.acceptsAny(equal)
	}
	return t.acceptsAny(unordered)
}

// Summary is what is known of a column in some rows. The zero value knows nothing.
type Summary struct {
	NoNulls, OnlyNulls bool
	NoNaN              bool

	// At most one pair of bounds is set: the texts for the form Texts, and otherwise the numbers. The bounds may be wider than
	// the cells' true range.
	HasNumbers, HasTexts    bool
	Least, Greatest         number.Number
	LeastText, GreatestText []byte
}

// MayMeet is false only if none of the rows meets the test.
func (t *Test) MayMeet(s Summary) bool {
	switch {
	case t.MeetsNull() && !s.NoNulls:
		return true
	case s.OnlyNulls:
		return false
	case s.HasNumbers && t.Form != Texts:
		possible := outcomesBetween(s.Least.Compare(t.number), s.Greatest.Compare(t.number))
		return t.acceptsAny(possible) || !s.NoNaN && t.acceptsAny(unordered)
	case s.HasTexts && t.Form == Texts && t.pattern == nil:
		highest := bytes.Compare(s.GreatestText, t.text)
		if bytes.HasPrefix(t.text, s.GreatestText) {
			highest = 1 // The bound may have been cut short.
		}
		return t.acceptsAny(outcomesBetween(bytes.Compare(s.LeastText, t.text), highest))
	}
	return t.acceptsAny(present)
}

// outcomesBetween returns the outcomes of all comparison results from lowest to highest, each of which is -1, 0 or 1.
func outcomesBetween(lowest, highest int) outcomes {
	var all outcomes
	for comparison := lowest; comparison <= highest; comparison++ {
		all |= outcomeOf(comparison)
	}
	return all
}
