package aggregate

import (
	"math"

	"tsthin/algo"
	"tsthin/internal/number"
	"tsthin/internal/table"
)

// cells is a stretch of one column: the rows from lo up to hi, of which there is at least one.
// It lasts for the call that it is passed to. At four words, it is passed in registers.
type cells struct {
	rows   *table.Rows
	column *algo.Column
	lo, hi int
}

// firstColumn is for cells in rows that have no other column.
var firstColumn algo.Column

// minForKernel is how many cells it takes for a vector kernel to be faster than a plain loop.
const minForKernel = 8

func (c cells) len() int                { return c.hi - c.lo }
func (c cells) numbers() *table.Numbers { return &c.rows.Numbers[c.column.Index] }
func (c cells) texts() *table.Texts     { return &c.rows.Texts[c.column.Index] }

// floats returns just the stretch's own values.
func (c cells) floats() []float64 { return c.numbers().Floats[c.lo:c.hi] }

// hasValue is false for the nulls and NaN that all aggregates leave out.
func (c cells) hasValue(row int) bool {
	if c.column.IsText {
		return !c.texts().IsNull(row)
	}
	return !math.IsNaN(c.numbers().Floats[row])
}

// point returns a row of numbers that has a value.
func (c cells) point(row int) table.Point {
	n := c.numbers().At(row)
	return table.Point{Time: c.rows.Times[row], Value: n.Float, Residual: n.Residual, Found: true}
}

// firstValue returns the first row that has a value.
func (c cells) firstValue() (row int, found bool) {
	for row := c.lo; row < c.hi; row++ {
		if c.hasValue(row) {
			return row, true
		}
	}
	return 0, false
}

// lastValue returns the last row that has a value.
func (c cells) lastValue() (row int, found bool) {
	for row := c.hi - 1; row >= c.lo; row-- {
		if c.hasValue(row) {
			return row, true
		}
	}
	return 0, false
}

// result is a function's value for one window. The zero result is null. At four words, it stays in registers.
type result struct {
	kind   table.CellKind // Null, Number or String
	exact  bool           // a number past 2^53 is an integer, to be written with all its digits
	number number.Number
	text   *[]byte // is never changed
}

func floatResult(f float64) result {
	return result{kind: table.Number, number: number.Number{Float: f}}
}

func exactResult(n number.Number) result { return result{kind: table.Number, number: n, exact: true} }

func integerResult(i int64) result { return exactResult(number.FromInt(i)) }

func (r *result) isNull() bool   { return r.kind == table.Null }
func (r *result) isNumber() bool { return r.kind == table.Number }

// setCell leaves the formatting of numbers to the encoders, but for the integers that do not fit int64.
func (r *result) setCell(cell *table.Cell, textKind table.CellKind) {
	magnitude := math.Abs(r.number.Float)
	switch {
	case r.isNull():
		*cell = table.Cell{}
	case !r.isNumber():
		*cell = table.Cell{Kind: textKind, Text: *r.text}
	case !r.exact || magnitude < number.ExactFloats:
		*cell = table.FloatCell(r.number.Float)
	case magnitude < 1<<63:
		*cell = table.IntegerCell(int64(r.number.Float) + int64(r.number.Residual))
	default:
		*cell = table.Cell{Kind: table.Number, Text: r.number.Append(nil)}
	}
}
