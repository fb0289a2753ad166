package measure

import (
	"math"
	"slices"

	"tsthin/internal/number"
	"tsthin/internal/simd"
	"tsthin/internal/table"
)

// Range sums up a whole column.
type Range struct {
	Nulls                   int64
	Found                   bool
	Least, Greatest         number.Number
	LeastText, GreatestText string
	// The extremes of the values that are no stand-ins.
	low, high float64
	plain     bool
}

// standIns are what loggers and databases commonly write for a missing reading.
var standIns = []float64{
	-99, -99.9, -99.99, -200, -999, -999.9, -999.25, -999.99, -9999, -9999.9, -9999.99, -99999, -999999, -32767, -32768, -2147483648,
	999, 999.9, 9999, 9999.9, 99999, 999999, 32767, 65535, 2147483647, 4294967295, 1e20, 1e30, 9.9e37, 9.96921e36,
}

// AddNumbers takes more of a numeric column.
func (r *Range) AddNumbers(values *table.Numbers) {
	r.Nulls += int64(len(values.Floats) - values.Points())
	least, greatest := simd.MinMax(values.Floats)
	if least > greatest {
		return
	}
	if !r.Found || least <= r.Least.Float || greatest >= r.Greatest.Float {
		r.widen(values.At(values.Locate(least, -1)), values.At(values.Locate(greatest, 1)))
	}
	if r.plain && least >= r.low && greatest <= r.high {
		return
	}
	for _, v := range values.Floats {
		if math.IsNaN(v) || r.plain && v >= r.low && v <= r.high || slices.Contains(standIns, v) {
			continue
		}
		if !r.plain {
			r.low, r.high, r.plain = v, v, true
		}
		r.low, r.high = min(r.low, v), max(r.high, v)
	}
}

// StandIn returns an extreme that looks like a code for missing: a usual one, and far from all other values.
func (r *Range) StandIn() (float64, bool) {
	reach := (r.high - r.low) / 2
	switch {
	case r.plain && r.low-r.Least.Float > reach:
		return r.Least.Float, true
	case r.plain && r.Greatest.Float-r.high > reach:
		return r.Greatest.Float, true
	}
	return 0, false
}

// AddTexts takes more of any other column.
func (r *Range) AddTexts(texts *table.Texts) {
	for i := range texts.Spans {
		switch text := texts.At(i); {
		case texts.IsNull(i):
			r.Nulls++
		case !r.Found:
			r.LeastText, r.GreatestText, r.Found = string(text), string(text), true
		case string(text) < r.LeastText:
			r.LeastText = string(text)
		case string(text) > r.GreatestText:
			r.GreatestText = string(text)
		}
	}
}

func (r *Range) widen(least, greatest number.Number) {
	if !r.Found || least.Less(r.Least) {
		r.Least = least
	}
	if !r.Found || r.Greatest.Less(greatest) {
		r.Greatest = greatest
	}
	// Adding zero turns -0 into 0.
	r.Least.Float += 0
	r.Greatest.Float += 0
	r.Found = true
}
