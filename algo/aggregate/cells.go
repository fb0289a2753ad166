package aggregate

import (
	"math"

	"tsthin/algo"
	"tsthin/internal/number"
	"tsthin/internal/table"
)

// cells is a part of one column: the rows from lo up to hi, of which there is at least one. It is valid only during
// the call that it is passed to. The struct has just four words, so that it is passed in registers.
type cells struct {
	rows   *table.Rows
	column *algo.Column
	lo, hi int
}

// firstColumn is the column with index 0 among the Numbers.
var firstColumn algo.Column

// minForKernel is how many cells it takes for a vector kernel to be faster than a plain loop.
const minForKernel = 8

func (c cells) len() int                { return c.hi - c.lo }
func (c cells) numbers() *table.Numbers { return &c.rows.Numbers[c.column.Index] }
func (c cells) texts() *table.Texts     { return &c.rows.Texts[c.column.Index] }

// floats returns the values from lo up to hi. In contrast, numbers and texts return the whole column.
func (c cells) floats() []float64 { return c.numbers().Floats[c.lo:c.hi] }

// hasValue is false for nulls and NaN, which all aggregates leave out.
func (c cells) hasValue(row int) bool {
	if c.column.IsText {
		return !c.texts().IsNull(row)
	}
	return !math.IsNaN(c.numbers().Floats[row])
}

// point returns the time and the value of a row. The column must hold numbers, and the row must have a value.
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

// result is a function's value for one window. The zero result is null.
// The struct has just four words, so that it stays in registers.
type result struct {
	kind   table.CellKind // Null, Number or String
	exact  bool           // if the number is beyond 2^53, it is an integer that must be written with all its digits
	number number.Number
	text   *[]byte // copies of the result share these bytes, so they must not change
}

func floatResult(f float64) result {
	return result{kind: table.Number, number: number.Number{Float: f}}
}

func exactResult(n number.Number) result { return result{kind: table.Number, number: n, exact: true} }

func integerResult(i int64) result { return exactResult(number.FromInt(i)) }

func (r *result) isNull() bool   { return r.kind == table.Null }
func (r *result) isNumber() bool { return r.kind == table.Number }

// setCell stores the result in a cell. It spells only integers that do not fit int64, and leaves other numbers to the encoders.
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
