package algo

import (
	"bytes"
	"math"

	"tsthin/internal/number"
	"tsthin/internal/table"
)

// Compared is a column whose cells dedupe compares. The i-th Compared is the i-th column of Rows.Texts. A paired column (see
// Needs.Paired) is in Rows.Numbers too, and its cells are compared as floats where they have one.
// A Compared is only read, so lanes may share it.
type Compared struct {
	Name    string
	Numeric bool
	Floats  int // the column's index in Rows.Numbers, or -1 if it is not paired
	// Tolerance is the greatest difference at which two numbers count as the same, as decimal text, or nil.
	// A column with a tolerance is not paired, since floats cannot tell exactly whether a difference is within it.
	Tolerance []byte
}

// float returns the cell of the i-th row as a float, or NaN if the cell has to be compared by its text.
func (c *Compared) float(rows *table.Rows, i int) float64 {
	if c.Floats < 0 {
		return math.NaN()
	}
	return rows.Numbers[c.Floats].Floats[i]
}

// textOrNil returns the i-th text, or nil for a null.
func textOrNil(texts *table.Texts, i int) []byte {
	if texts.IsNull(i) {
		return nil
	}
	return texts.At(i)
}

// sameText compares two cells that have no float. A nil cell is a null, and a nil tolerance allows no difference.
func (c *Compared) sameText(a, b, tolerance []byte) bool {
	switch {
	case a == nil || b == nil:
		return a == nil && b == nil
	case bytes.Equal(a, b):
		return true
	case !c.Numeric:
		return false
	}
	return tolerance != nil && number.Within(a, b, tolerance) || number.SameDecimal(a, b)
}

// same compares the column's cells in row i of a and row j of b. textIndex is the column's index in Rows.Texts.
func (c *Compared) same(textIndex int, a *table.Rows, i int, b *table.Rows, j int, tolerance []byte) bool {
	if x, y := c.float(a, i), c.float(b, j); !math.IsNaN(x) || !math.IsNaN(y) {
		return x == y
	}
	return c.sameText(textOrNil(&a.Texts[textIndex], i), textOrNil(&b.Texts[textIndex], j), tolerance)
}

// markChanges sets changed[i] where the cell of row lo+i may differ from the cell above it. It clears no mark.
// lo must be at least 1.
func (c *Compared) markChanges(changed []bool, textIndex int, rows *table.Rows, lo int) {
	if c.Floats < 0 {
		rows.Texts[textIndex].MarkChanges(changed, lo)
		return
	}
	floats := rows.Numbers[c.Floats].Floats
	previous := floats[lo-1]
	for i, float := range floats[lo:][:len(changed)] {
		// A cell with no float is NaN, and so is always marked.
		// Both operands of the || are worked out beforehand, so that it compiles to no branch.
		differs := float != previous
		wasChanged := changed[i]
		changed[i] = wasChanged || differs
		previous = float
	}
}

// Agree reports whether two rows are the same in every compared column.
func Agree(columns []Compared, a *table.Rows, i int, b *table.Rows, j int) bool {
	for c := range columns {
		if !columns[c].same(c, a, i, b, j, nil) {
			return false
		}
	}
	return true
}
