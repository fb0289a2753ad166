package simplify

import (
	"math"
	"math/big"

	"tsthin/internal/number"
)

// point is a finite value at a time.
type point struct {
	time  int64
	value number.Number
}

func (p *point) set(time int64, float float64, residual int16) {
	p.time = time
	p.value.Float = float
	p.value.Residual = residual
}

// target is a point that is moved up or down by the bound, or not at all.
type target struct {
	point
	shift float64
}

// compareSlopes returns -1, 0 or 1 if the slope from apex to a is less than, equal to or greater than the slope from apex to b.
// Both targets must be later than apex.
// A slope is a rise in value over a run in time, so it compares riseA*runB with riseB*runA.
//
// The result is exact. It comes from the first of three ways that applies: two exact products of floats,
// an expansion, or rational numbers.
func compareSlopes(apex point, a, b target) int {
	runA := uint64(a.time - apex.time)
	runB := uint64(b.time - apex.time)
	riseA, isExactA := floatRise(apex, a)
	riseB, isExactB := floatRise(apex, b)
	if isExactA && isExactB && max(runA, runB) <= number.ExactFloats {
		left, leftError := exactProduct(riseA, float64(runB))
		right, rightError := exactProduct(riseB, float64(runA))
		difference := left - right
		if difference == 0 {
			difference = leftError - rightError
		}
		if number.IsFinite(difference) {
			return sign(difference)
		}
	}
	var sum expansion
	sum.addRise(apex, a, runB, 1)
	sum.addRise(apex, b, runA, -1)
	if result, ok := sum.sign(); ok {
		return result
	}
	return exactSlope(apex, a).Cmp(exactSlope(apex, b))
}

func sign(x float64) int {
	switch {
	case x < 0:
		return -1
	case x > 0:
		return 1
	}
	return 0
}

// floatRise returns how far a target lies above apex, and whether that float is exact.
func floatRise(apex point, to target) (float64, bool) {
	step := number.Sum{Total: to.value.Float}.Plus(-apex.value.Float)
	rise := number.Sum{Total: step.Total}.Plus(to.shift)
	return rise.Total, step.Lost == 0 && rise.Lost == 0 && to.value.Residual == apex.value.Residual
}

// exactProduct returns the rounded product and its rounding error, whose sum is exact.
// factor must be a whole number, so that nothing is lost to underflow.
func exactProduct(x, factor float64) (product, roundingError float64) {
	product = float64(x * factor) // The conversion keeps the compiler from fusing it with a later sum.
	return product, math.FMA(x, factor, -product)
}

// expansion is an exact sum of floats, as in Shewchuk's "Adaptive Precision Floating-Point Arithmetic".
// Its terms rise in magnitude and share no bit, so the last one has the sign of the sum.
type expansion struct {
	terms [32]float64 // 2 rises, of 4 parts each, times 2 halves of a run, each as a product and its rounding error
	count int
}

func (e *expansion) add(x float64) {
	if x == 0 {
		return
	}
	count := 0
	for _, term := range e.terms[:e.count] {
		sum := number.Sum{Total: x}.Plus(term)
		x = sum.Total
		if sum.Lost != 0 {
			e.terms[count] = sum.Lost
			count++
		}
	}
	if x != 0 {
		e.terms[count] = x
		count++
	}
	e.count = count
}

// addRise adds the rise from apex to a target, times run and direction, which is 1 or -1.
func (e *expansion) addRise(apex point, to target, run uint64, direction float64) {
	step := number.Sum{Total: to.value.Float}.Plus(-apex.value.Float)
	rise := number.Sum{Total: step.Total}.Plus(to.shift)
	for _, part := range [...]float64{rise.Total, rise.Lost, step.Lost, float64(to.value.Residual - apex.value.Residual)} {
		switch {
		case part == 0:
		case run <= number.ExactFloats:
			e.addProduct(part*direction, float64(run))
		default: // The run is too large for a float, so it is taken in two halves.
			e.addProduct(part*direction, float64(run&^math.MaxUint32))
			e.addProduct(part*direction, float64(run&math.MaxUint32))
		}
	}
}

func (e *expansion) addProduct(x, factor float64) {
	product, roundingError := exactProduct(x, factor)
	e.add(roundingError)
	e.add(product)
}

// sign returns the sign of the sum. It reports false if a term has overflowed.
func (e *expansion) sign() (int, bool) {
	largest := 0.0
	for _, term := range e.terms[:e.count] {
		if !number.IsFinite(term) {
			return 0, false
		}
		largest = term
	}
	return sign(largest), true
}

// exactSlope returns the slope from apex to a target. It is slow, and is used only for values so large that floats overflow.
func exactSlope(apex point, to target) *big.Rat {
	rise := new(big.Rat).SetInt64(int64(to.value.Residual - apex.value.Residual))
	for _, part := range [...]float64{to.value.Float, -apex.value.Float, to.shift} {
		rise.Add(rise, new(big.Rat).SetFloat64(part))
	}
	return rise.Quo(rise, new(big.Rat).SetUint64(uint64(to.time-apex.time)))
}
