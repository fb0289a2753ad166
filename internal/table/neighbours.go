package table

import "tsthin/internal/number"

// Point is a row's time with its value in one column. The zero Point stands for none.
type Point struct {
	Time     int64
	Value    float64
	Residual int16 // the rounding error of Value, for an integer beyond 2^53
	Found    bool
}

// Number returns the exact value.
func (p Point) Number() number.Number { return number.Number{Float: p.Value, Residual: p.Residual} }

// Side describes a series' rows on one side of a range: before it, or after it.
type Side struct {
	HasRows           bool
	Nearest, Farthest int64   // the times of its rows, with or without values
	Points            []Point // for each of the Numbers, the nearest that is neither null nor NaN
}

// Neighbours describes a series' rows beyond the range of --from and --to.
// Before is complete by the time that the series' reducer is made, and After by the time that the reducer is finished.
type Neighbours struct {
	Range         Range
	Before, After Side
	Rank          int64 // orders the series by their first rows, within the range or not
}
