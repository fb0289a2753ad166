package aggregate

import (
	"tsthin/internal/number"
	"tsthin/internal/simd"
)

var (
	minFunction = Function{Name: "min", KeepsType: true, attach: summarize((*extremes).least)}
	maxFunction = Function{Name: "max", KeepsType: true, attach: summarize((*extremes).greatest)}
)

func init() {
	register(minFunction)
	register(maxFunction)
}

// extremes is the least and the greatest value. Of 0 and -0, it keeps the earlier.
type extremes struct {
	low, high number.Number
	found     bool
}

func (e *extremes) add(c cells) {
	if c.len() >= minForKernel {
		e.addMany(c)
		return
	}
	for row := c.lo; row < c.hi; row++ {
		if c.hasValue(row) {
			n := c.numbers().At(row)
			e.widen(n, n)
		}
	}
}

func (e *extremes) addMany(c cells) {
	values := c.numbers().Slice(c.lo, c.hi)
	least, greatest := simd.MinMax(values.Floats)
	switch {
	case least > greatest: // No cell has a value.
	case least == 0 || greatest == 0 || len(values.Residuals) > 0:
		// The kernel cannot tell 0 from -0, or tell apart large integers that round to the same float.
		e.widen(values.At(values.IndexOfMin(least)), values.At(values.IndexOfMax(greatest)))
	default:
		e.widen(number.Number{Float: least}, number.Number{Float: greatest})
	}
}

func (e *extremes) widen(low, high number.Number) {
	if !e.found || low.Less(e.low) {
		e.low = low
	}
	if !e.found || e.high.Less(high) {
		e.high = high
	}
	e.found = true
}

func (e extremes) Merge(later extremes) extremes {
	if later.found {
		e.widen(later.low, later.high)
	}
	return e
}

func (e *extremes) least() result    { return e.ifFound(e.low) }
func (e *extremes) greatest() result { return e.ifFound(e.high) }

func (e *extremes) ifFound(n number.Number) result {
	if !e.found {
		return result{}
	}
	return exactResult(n)
}
