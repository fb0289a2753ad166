package aggregate

import (
	"math"
	"slices"

	"tsthin/internal/number"
	"tsthin/internal/simd"
)

func sumFunction() Function {
	return Function{Name: "sum", KeepsType: true, filling: withZero, start: fold(func(t total) Result {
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

// shrink scales values down so far that no sum of them overflows.
const shrink = 0x1p-64

// total is a sum that is exact while all its values are integers.
type total struct {
	count      int64
	integers   number.Wide
	fractional bool
	shrunk     bool // floats has overflowed on the way to a result that may fit, and is scaled down
	floats     number.Sum
}

// with gives the same result however the values are cut into stretches.
func (t total) with(cells *Cells) total {
	near := cells.Numbers.Floats
	if len(cells.Numbers.Residuals) == 0 && !t.shrunk && (t.addSmallIntegers(near) || t.addFractions(near)) {
		return t
	}
	for i := range near {
		if cells.counts(i) {
			t.add(cells.Numbers.At(i))
		}
	}
	return t
}

// addSmallIntegers is for values whose sum in floats loses nothing.
func (t *total) addSmallIntegers(values []float64) bool {
	if t.fractional || math.Abs(t.floats.Total) > 1<<51 || len(values) > 1<<19 || isFractional(values[0]) {
		return false
	}
	sum, count, ok := simd.SumIntegers(values)
	if ok {
		t.count, t.integers, t.floats.Total = t.count+int64(count), t.integers.Add(number.WideOf(int64(sum))), t.floats.Total+sum
	}
	return ok
}

// addFractions is for a sum that is, or becomes, no integer, and stays finite.
func (t *total) addFractions(values []float64) bool {
	if !t.fractional && !slices.ContainsFunc(values, isFractional) {
		return false
	}
	floats, count := t.floats, t.count+int64(len(values))
	for rest := values; len(rest) > 0; rest = rest[1:] {
		// Four at a time, as far as none is NaN.
		for ; len(rest) > 4; rest = rest[4:] {
			next := floats.Plus(rest[0]).Plus(rest[1]).Plus(rest[2]).Plus(rest[3])
			if math.IsNaN(next.Total) {
				break
			}
			floats = next
		}
		if math.IsNaN(rest[0]) {
			count--
		} else {
			floats = floats.Plus(rest[0])
		}
	}
	if !number.IsFinite(floats.Total) {
		return false
	}
	t.floats, t.count, t.fractional = floats, count, true
	return true
}

func isFractional(v float64) bool { return math.Abs(v-math.Trunc(v)) > 0 }

func (t *total) add(n number.Number) {
	t.count++
	if t.fractional = t.fractional || isFractional(n.Float) || math.Abs(n.Float) > 1<<64; !t.fractional {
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
		t.shrunk, t.floats = true, number.Sum{Total: t.floats.Total * shrink, Lost: t.floats.Lost * shrink}
	}
}

func (t total) Merge(later total) total {
	if t.shrunk || later.shrunk || !number.IsFinite(t.floats.Total+later.floats.Total) {
		t.scaleDown()
		later.scaleDown()
	}
	return total{t.count + later.count, t.integers.Add(later.integers), t.fractional || later.fractional, t.shrunk, t.floats.Merge(later.floats)}
}

func (t total) dividedBy(divisor float64) float64 {
	switch {
	case !t.fractional:
		return t.integers.Float() / divisor
	case t.shrunk:
		return t.floats.Value() / divisor / shrink
	}
	return t.floats.Value() / divisor
}

func (t total) mean() Result {
	if t.count == 0 {
		return Result{}
	}
	return floatResult(t.dividedBy(float64(t.count)))
}
