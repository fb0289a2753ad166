package aggregate

import (
	"tsthin/internal/number"
	"tsthin/internal/simd"
)

func minFunction() Function {
	return Function{Name: "min", KeepsType: true, start: fold(func(e extremes) Result { return e.result(e.low) })}
}

func maxFunction() Function {
	return Function{Name: "max", KeepsType: true, start: fold(func(e extremes) Result { return e.result(e.high) })}
}

type extremes struct {
	low, high number.Number
	found     bool
}

func (e extremes) with(cells *Cells) extremes {
	values := cells.Numbers
	least, greatest := simd.MinMax(values.Floats)
	if least > greatest {
		return e
	}
	// The earliest of equal values decides between 0 and -0, whatever the processor.
	return e.Merge(extremes{values.At(values.Locate(least, -1)), values.At(values.Locate(greatest, 1)), true})
}

func (e extremes) Merge(later extremes) extremes {
	if !e.found {
		return later
	}
	if later.found && later.low.Less(e.low) {
		e.low = later.low
	}
	if later.found && e.high.Less(later.high) {
		e.high = later.high
	}
	return e
}

func (e extremes) result(n number.Number) Result {
	if !e.found {
		return Result{}
	}
	return exactResult(n)
}
