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

// overflowScale scales values down so far that no sum of them overflows.
const overflowScale = 0x1p-64

// total is the summary for sum and mean. It adds the values both as floats and as integers,
// so that the sum is exact as long as all values are integers.
type total struct {
	count        int64
	floats       number.Sum
	integers     number.Wide
	fractional   bool // some value is not an integer of 64 bits, so the field integers is not valid
	isScaledDown bool // floats would have overflowed, and is multiplied by overflowScale; the result may still fit
}

// add tries the fast paths below, each of which either leaves the total just as addNumber would,
// or declines: it changes nothing and returns false.
func (t *total) add(c cells) {
	numbers := c.numbers()
	if len(numbers.Residuals) == 0 && !t.isScaledDown {
		values := c.floats()
		if len(values) == 1 && t.addSingle(values[0]) {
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

// addSingle adds one value. Runs of one row are usual where many series take turns.
// It declines NaN, and magnitudes of 2^53 or more.
func (t *total) addSingle(v float64) bool {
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

// addToFraction is the part of addSingle that is small enough to be inlined. It declines unless the total is fractional already.
func (t *total) addToFraction(v float64) bool {
	isUsual := t.fractional && !t.isScaledDown && math.Abs(v) < number.ExactFloats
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
	return t.acceptFloatSum(floats, int64(len(values)-missing))
}

// acceptFloatSum replaces the sum in floats by one that includes some added values, and marks the total as fractional.
// It declines a sum that is not finite.
func (t *total) acceptFloatSum(floats number.Sum, added int64) bool {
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

// addNumber is the slow path, which takes any value but NaN.
func (t *total) addNumber(n number.Number) {
	t.count++
	t.fractional = t.fractional || isFractional(n.Float) || math.Abs(n.Float) > 1<<64
	if !t.fractional {
		t.integers = t.integers.Add(n.Scaled(0))
	}
	if !number.IsFinite(t.floats.Total + n.Float) {
		t.scaleDown()
	}
	if t.isScaledDown {
		n = number.Number{Float: float64(n.Float * overflowScale)}
	}
	t.floats = t.floats.Plus(n.Float)
	t.floats.Lost += float64(n.Residual)
}

func (t *total) scaleDown() {
	if !t.isScaledDown {
		t.isScaledDown = true
		t.floats = number.Sum{Total: t.floats.Total * overflowScale, Lost: t.floats.Lost * overflowScale}
	}
}

func (t total) Merge(later total) total {
	if t.isScaledDown || later.isScaledDown || !number.IsFinite(t.floats.Total+later.floats.Total) {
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
	case t.isScaledDown:
		return t.floats.Value() / divisor / overflowScale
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
