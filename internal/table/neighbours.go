package table

import "tsthin/internal/number"

// Point is a value of one column. The zero Point stands for none.
type Point struct {
	Time     int64
	Value    float64
	Residual int16 // what Value lacks of an integer beyond 2^53
	Found    bool
}

// Number returns the exact value.
func (p Point) Number() number.Number { return number.Number{Float: p.Value, Residual: p.Residual} }

// Side is what a series has on one side of a range.
type Side struct {
	HasRows           bool
	Nearest, Farthest int64   // the times of its rows, with or without values
	Points            []Point // the nearest that is neither null nor NaN, for each of a run's Numbers
}

// Neighbours is what a series has beyond the range of --from and --to.
// Before is complete when the series' reducer is made, and After when that is finished.
type Neighbours struct {
	Range         Range
	Before, After Side
	Rank          int64 // orders the series by their first rows, within the range or not
}
