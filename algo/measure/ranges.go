package measure

import (
	"bytes"
	"math"
	"slices"

	"tsthin/internal/number"
	"tsthin/internal/simd"
	"tsthin/internal/table"
)

// Range sums up a whole column. Least and Greatest are for a column of numbers, and the two texts for any other.
type Range struct {
	Nulls                   int64
	Found                   bool // there are extremes
	Least, Greatest         number.Number
	LeastText, GreatestText string

	ordinary interval // of the values that are not among the standIns
}

// interval is the least and greatest of some floats.
type interval struct {
	low, high float64
	found     bool
}

func (v *interval) holds(x float64) bool { return v.found && x >= v.low && x <= v.high }

func (v *interval) widen(x float64) {
	if !v.found {
		*v = interval{low: x, high: x, found: true}
	}
	v.low = min(v.low, x)
	v.high = max(v.high, x)
}

// standIns are what loggers and databases commonly write for a missing reading.
var standIns = []float64{
	-99, -99.9, -99.99, -200, -999, -999.9, -999.25, -999.99, -9999, -9999.9, -9999.99, -99999, -999999,
	-32767, -32768, -2147483648,
	999, 999.9, 9999, 9999.9, 99999, 999999, 32767, 65535, 2147483647, 4294967295, 1e20, 1e30, 9.9e37, 9.96921e36,
}

func (r *Range) addNumbers(values *table.Numbers) {
	r.Nulls += int64(len(values.Floats) - values.Points())
	least, greatest := simd.MinMax(values.Floats)
	if least > greatest {
		return // All are null or NaN.
	}
	// Big integers can share a float and still differ, so an equal float needs a closer look too.
	if !r.Found || least <= r.Least.Float || greatest >= r.Greatest.Float {
		r.widenNumbers(values.At(values.IndexOfMin(least)), values.At(values.IndexOfMax(greatest)))
	}
	if r.ordinary.holds(least) && r.ordinary.holds(greatest) {
		return
	}
	for _, v := range values.Floats {
		if !math.IsNaN(v) && !r.ordinary.holds(v) && !slices.Contains(standIns, v) {
			r.ordinary.widen(v)
		}
	}
}

func (r *Range) widenNumbers(least, greatest number.Number) {
	if !r.Found || least.Less(r.Least) {
		r.Least = least
	}
	if !r.Found || r.Greatest.Less(greatest) {
		r.Greatest = greatest
	}
	// Adding zero turns -0 into 0, so it does not matter which of them came first.
	r.Least.Float += 0
	r.Greatest.Float += 0
	r.Found = true
}

func (r *Range) addTexts(texts *table.Texts, from, to int) {
	for i := from; i < to; i++ {
		switch text := texts.At(i); {
		case texts.IsNull(i):
			r.Nulls++
		case !r.Found:
			r.LeastText = string(text)
			r.GreatestText = r.LeastText
			r.Found = true
		case string(text) < r.LeastText:
			r.LeastText = string(text)
		case string(text) > r.GreatestText:
			r.GreatestText = string(text)
		}
	}
}

// addKeyTexts is addTexts for one series' cells in a key column, which can differ only in the blanks around them.
// bareSize is the length of the key without blanks, or zero until such a cell is met. Any later cell of that length is
// the same text, and is skipped without loading its bytes.
func (r *Range) addKeyTexts(texts *table.Texts, from, to int, bareSize *int32) {
	for i := from; i < to; i++ {
		text := texts.At(i)
		if len(text) > 0 && len(text) == int(*bareSize) {
			continue
		}
		r.addTexts(texts, i, i+1)
		if len(bytes.TrimSpace(text)) == len(text) {
			*bareSize = int32(len(text))
		}
	}
}

func (r *Range) merge(other *Range) {
	r.Nulls += other.Nulls
	if !other.Found {
		return
	}
	if !r.Found || other.LeastText < r.LeastText {
		r.LeastText = other.LeastText
	}
	r.GreatestText = max(r.GreatestText, other.GreatestText)
	r.widenNumbers(other.Least, other.Greatest)
	if other.ordinary.found {
		r.ordinary.widen(other.ordinary.low)
		r.ordinary.widen(other.ordinary.high)
	}
}

// StandIn returns an extreme that looks like a code for a missing value, if there is one.
// Such an extreme is among the standIns, and lies beyond the ordinary values by more than half their range.
func (r *Range) StandIn() (float64, bool) {
	if !r.ordinary.found {
		return 0, false
	}
	margin := (r.ordinary.high - r.ordinary.low) / 2
	switch {
	case r.ordinary.low-r.Least.Float > margin:
		return r.Least.Float, true
	case r.Greatest.Float-r.ordinary.high > margin:
		return r.Greatest.Float, true
	}
	return 0, false
}
