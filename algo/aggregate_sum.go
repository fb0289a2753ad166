package algo

import (
	"math"

	"tsthin/internal/number"
)

func sumFunction() Function {
	return Function{Name: "sum", KeepsType: true, start: fold(func(t total) Result {
		exact, fits := t.integers.Int64()
		switch {
		case t.count == 0:
			return Result{}
		case fits && !t.fractional:
			return integerResult(exact)
		}
		return floatResult(t.dividedBy(1))
	})}
}

func meanFunction() Function { return Function{Name: "mean", start: fold(total.mean)} }

// compensated is a Neumaier sum.
type compensated struct{ sum, lost float64 }

// plus finds what the addition loses without a branch, by Knuth's two-sum.
func (c compensated) plus(v float64) compensated {
	sum := c.sum + v
	taken := sum - c.sum
	return compensated{sum, c.lost + ((c.sum - (sum - taken)) + (v - taken))}
}

func (c compensated) merge(later compensated) compensated {
	c = c.plus(later.sum)
	return compensated{c.sum, c.lost + later.lost}
}

func (c compensated) value() float64 {
	if !number.IsFinite(c.lost) {
		return c.sum
	}
	return c.sum + c.lost
}

// shrink scales values down so far that no sum of them overflows.
const shrink = 0x1p-64

// total is a sum that is exact while all its values are integers.
type total struct {
	count      int64
	integers   number.Wide
	fractional bool
	floats     compensated
	shrunk     float64 // for when floats overflows on the way to a result that fits
}

func (t total) with(cells Cells) total {
	floats, shrunk, count := t.floats, t.shrunk, t.count
	for _, v := range cells.Numbers.Near {
		if !math.IsNaN(v) {
			floats, shrunk, count = floats.plus(v), shrunk+float64(v*shrink), count+1
		}
	}
	for i, rest := range cells.Numbers.Rest {
		if rest != 0 && cells.counts(i) {
			floats.lost += float64(rest)
		}
	}
	t.floats, t.shrunk, t.count = floats, shrunk, count
	if !t.fractional {
		t.addIntegers(cells)
	}
	return t
}

func (t *total) addIntegers(cells Cells) {
	sum := t.integers
	for i, v := range cells.Numbers.Near {
		switch size := math.Abs(v); {
		case size < number.ExactFloats && float64(int64(v)) == v:
			sum = sum.Add(number.WideOf(int64(v)))
		case size >= number.ExactFloats && size <= 1<<64:
			sum = sum.Add(cells.Numbers.At(i).Scaled(0))
		case !math.IsNaN(v):
			t.fractional = true
			return
		}
	}
	t.integers = sum
}

func (t total) merge(later total) total {
	return total{t.count + later.count, t.integers.Add(later.integers), t.fractional || later.fractional, t.floats.merge(later.floats), t.shrunk + later.shrunk}
}

func (t total) dividedBy(divisor float64) float64 {
	switch sum := t.floats.value(); {
	case !t.fractional:
		return t.integers.Float() / divisor
	case number.IsFinite(sum):
		return sum / divisor
	}
	return t.shrunk / divisor / shrink
}

func (t total) mean() Result {
	if t.count == 0 {
		return Result{}
	}
	return floatResult(t.dividedBy(float64(t.count)))
}
