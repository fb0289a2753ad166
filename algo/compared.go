package algo

import (
	"bytes"
	"math"

	"tsthin/internal/number"
	"tsthin/internal/table"
)

// Compared is a column that dedupe looks at. The i-th such column is the i-th of the rows' Texts.
type Compared struct {
	Name    string
	Numeric bool
	Floats  int // which of the rows' Numbers holds the same column (see table.ReadPlan.Paired), or -1
	// Tolerance is nil for none. A column that has one is not paired, since floats cannot tell exactly what lies within it.
	Tolerance []byte
}

// float returns NaN for a cell that has to be compared by its text.
func (c *Compared) float(rows *table.Rows, i int) float64 {
	if c.Floats < 0 {
		return math.NaN()
	}
	return rows.Numbers[c.Floats].Floats[i]
}

// textOrNil returns nil for a null.
func textOrNil(texts *table.Texts, i int) []byte {
	if texts.IsNull(i) {
		return nil
	}
	return texts.At(i)
}

// sameText compares two cells that have no float. Each may be nil for a null, and tolerance nil for none.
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

// same compares the column's cells in two rows. It is the index-th of the compared columns.
func (c *Compared) same(index int, a *table.Rows, i int, b *table.Rows, j int, tolerance []byte) bool {
	if x, y := c.float(a, i), c.float(b, j); !math.IsNaN(x) || !math.IsNaN(y) {
		return x == y
	}
	return c.sameText(textOrNil(&a.Texts[index], i), textOrNil(&b.Texts[index], j), tolerance)
}

// markChanges sets changed[i] where the cell of row lo+i may differ from that of the row before. lo is at least 1.
func (c *Compared) markChanges(changed []bool, index int, rows *table.Rows, lo int) {
	if c.Floats < 0 {
		rows.Texts[index].MarkChanges(changed, lo)
		return
	}
	floats := rows.Numbers[c.Floats].Floats
	before := floats[lo-1]
	for i, float := range floats[lo:][:len(changed)] {
		// A cell with no float is NaN, and so is always marked. Both sides are worked out first, which needs no branch.
		differs := float != before
		wasChanged := changed[i]
		changed[i] = wasChanged || differs
		before = float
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
