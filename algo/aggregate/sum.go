package aggregate

import (
	"math"
	"slices"

	"tsthin/internal/number"
	"tsthin/internal/simd"
)

func init() {
	register(Function{Name: "sum", KeepsType: true, filling: withZero, attach: summarize((*total).sum)})
	register(Function{Name: "mean", attach: summarize((*total).mean)})
}

// shrink scales values down so far that no sum of them overflows.
const shrink = 0x1p-64

// total is a sum that is exact while all its values are integers.
type total struct {
	count      int64
	floats     number.Sum
	integers   number.Wide
	fractional bool // some value is no integer of 64 bits, so integers means nothing
	shrunk     bool // floats has overflowed on the way to a result that may fit, and is scaled down
}

// add has fast paths for the usual values. Each leaves the total just as addNumber would.
func (t *total) add(c cells) {
	numbers := c.numbers()
	if len(numbers.Residuals) == 0 && !t.shrunk {
		values := c.floats()
		if len(values) == 1 && t.addLone(values[0]) {
			return
		}
		if t.addSmallIntegers(values) || t.addFractions(values) {
			return
		}
	}
	for row := c.lo; row < c.hi; row++ {
		if c.hasValue(row) {
			t.addNumber(numbers.At(row))
		}
	}
}

// addLone is for the runs of one row that many series give. It declines NaN, and values that come near any limit.
func (t *total) addLone(v float64) bool {
	isSmall := math.Abs(v) < number.ExactFloats
	if !isSmall {
		return false
	}
	whole := int64(v)
	t.count++
	t.floats = t.floats.Plus(v)
	t.integers = t.integers.Add(number.WideOf(whole))
	t.fractional = t.fractional || float64(whole) != v
	return true
}

// addToFraction is the part of addLone that is small enough to be inlined. It declines unless the total is fractional already.
func (t *total) addToFraction(v float64) bool {
	isUsual := t.fractional && !t.shrunk && math.Abs(v) < number.ExactFloats
	if isUsual {
		t.count++
		t.floats = t.floats.Plus(v)
	}
	return isUsual
}

// addSmallIntegers declines unless all values are integers of 32 bits, and their sum in floats loses nothing.
func (t *total) addSmallIntegers(values []float64) bool {
	if t.fractional || math.Abs(t.floats.Total) > 1<<51 || len(values) > 1<<19 || isFractional(values[0]) {
		return false
	}
	sum, count, ok := simd.SumIntegers(values)
	if ok {
		t.count += int64(count)
		t.integers = t.integers.Add(number.WideOf(int64(sum)))
		t.floats.Total += sum
	}
	return ok
}

// addFractions declines unless the total is, or becomes, fractional, and stays finite.
func (t *total) addFractions(values []float64) bool {
	if !t.fractional && !slices.ContainsFunc(values, isFractional) {
		return false
	}
	floats := t.floats
	missing := 0
	for _, v := range values {
		if math.IsNaN(v) {
			missing++
		} else {
			floats = floats.Plus(v)
		}
	}
	return t.takeFractions(floats, int64(len(values)-missing))
}

// takeFractions takes the sum in floats after so many more values. It declines one that is not finite.
func (t *total) takeFractions(floats number.Sum, added int64) bool {
	if !number.IsFinite(floats.Total) {
		return false
	}
	t.floats = floats
	t.count += added
	t.fractional = true
	return true
}

// isFractional is false for NaN and the infinities.
func isFractional(v float64) bool { return math.Abs(v-math.Trunc(v)) > 0 }

func (t *total) addNumber(n number.Number) {
	t.count++
	t.fractional = t.fractional || isFractional(n.Float) || math.Abs(n.Float) > 1<<64
	if !t.fractional {
		t.integers = t.integers.Add(n.Scaled(0))
	}
	if !number.IsFinite(t.floats.Total + n.Float) {
		t.scaleDown()
	}
	if t.shrunk {
		n = number.Number{Float: float64(n.Float * shrink)}
	}
	t.floats = t.floats.Plus(n.Float)
	t.floats.Lost += float64(n.Residual)
}

func (t *total) scaleDown() {
	if !t.shrunk {
		t.shrunk = true
		t.floats = number.Sum{Total: t.floats.Total * shrink, Lost: t.floats.Lost * shrink}
	}
}

func (t total) Merge(later total) total {
	if t.shrunk || later.shrunk || !number.IsFinite(t.floats.Total+later.floats.Total) {
		t.scaleDown()
		later.scaleDown()
	}
	t.count += later.count
	t.floats = t.floats.Merge(later.floats)
	t.integers = t.integers.Add(later.integers)
	t.fractional = t.fractional || later.fractional
	return t
}

func (t *total) dividedBy(divisor float64) float64 {
	switch {
	case !t.fractional:
		return t.integers.Float() / divisor
	case t.shrunk:
		return t.floats.Value() / divisor / shrink
	}
	return t.floats.Value() / divisor
}

func (t *total) sum() result {
	if t.count == 0 {
		return result{}
	}
	if exact, fits := t.integers.Int64(); fits && !t.fractional {
		return integerResult(exact)
	}
	return floatResult(t.dividedBy(1))
}

func (t *total) mean() result {
	if t.count == 0 {
		return result{}
	}
	return floatResult(t.dividedBy(float64(t.count)))
}
