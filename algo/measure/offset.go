package measure

import (
	"math"
	"math/big"

	"tsthin/internal/number"
)

// Offset is where a point lies relative to a straight piece of line. The point has Value, and the line goes
// from the value From to the value To. Their distance is, in exact arithmetic,
//
//	|Value - (From + (To - From) * Done / Whole)|
//
// All three values must be finite. Whole must be above zero, and Done at most Whole.
type Offset struct {
	Value, From, To number.Number
	Done, Whole     uint64 // the ticks from the start of the piece to the point, and to its end
}

// levelOffset returns the offset of a point from a level line.
func levelOffset(value, level number.Number) Offset {
	return Offset{Value: value, From: level, To: level, Whole: 1}
}

// Distance returns the exact distance. It is slow.
func (o *Offset) Distance() *big.Rat {
	distance, _ := o.distanceTimesWhole().Rat(nil)
	return distance.Quo(distance, new(big.Rat).SetUint64(o.Whole))
}

// These bound the error of an estimate.
const (
	// relativeError is a share of the estimate's terms. Its roundings add up to less than ten times 2^-53 of them.
	relativeError = 0x1p-49
	// underflowError covers the division, which is the only step that can underflow.
	underflowError = 0x1p-1000
)

// estimate returns the distance as computed in floats. The exact distance differs from it by at most slack.
// After an overflow, neither result is finite.
func (o *Offset) estimate() (distance, slack float64) {
	rise := difference(o.Value, o.From)
	// The conversion keeps the compiler from fusing the product, which would differ between processors.
	lineRise := float64(difference(o.To, o.From)*float64(o.Done)) / float64(o.Whole)
	return math.Abs(rise - lineRise), (math.Abs(rise)+math.Abs(lineRise))*relativeError + underflowError
}

func difference(a, b number.Number) float64 {
	return (a.Float - b.Float) + float64(a.Residual-b.Residual)
}

// refine is like estimate, with twice the digits. That is needed on a steady ramp, whose points are off the line
// only by their own rounding errors. It reports false if floats cannot hold the terms.
func (o *Offset) refine() (distance, slack float64, ok bool) {
	if o.Whole > number.ExactFloats || o.Value.Residual|o.From.Residual|o.To.Residual != 0 {
		return 0, 0, false
	}
	whole := float64(o.Whole)
	rise, riseRest := differenceTimes(o.Value.Float, o.From.Float, whole)
	lineRise, lineRest := differenceTimes(o.To.Float, o.From.Float, float64(o.Done))
	distance = math.Abs((rise-lineRise)+(riseRest-lineRest)) / whole
	terms := (math.Abs(rise) + math.Abs(lineRise)) / whole
	slack = (distance+terms*relativeError)*relativeError + underflowError
	return distance, slack, number.IsFinite(slack)
}

// differenceTimes returns (a - b) * factor, rounded to a float, and nearly all of its rounding error.
func differenceTimes(a, b, factor float64) (product, rest float64) {
	sum := number.Sum{Total: a}.Plus(-b)
	product = float64(sum.Total * factor)
	return product, math.FMA(sum.Total, factor, -product) + float64(sum.Lost*factor)
}

// plainDistance returns the exact distance if the line is level or the point is on it, and floats suffice to show that.
// Otherwise it reports false. In those two cases many points are equally far, and big numbers would be slow for them.
func (o *Offset) plainDistance() (float64, bool) {
	rise, isExact := exactDifference(o.Value, o.From)
	if !isExact || o.From == o.To {
		return math.Abs(rise), isExact
	}
	wholeRise, isExact := exactDifference(o.To, o.From)
	if !isExact || o.Whole > number.ExactFloats {
		return 0, false
	}
	done, whole := float64(o.Done), float64(o.Whole)
	product := float64(rise * whole)
	// Two products are exactly equal if their floats and their rounding errors are. math.FMA gives such an error.
	isOnLine := product == float64(wholeRise*done) && math.FMA(rise, whole, -product) == math.FMA(wholeRise, done, -product)
	return 0, isOnLine && number.IsFinite(product)
}

// exactDifference returns a - b, and whether no rounding went into it.
func exactDifference(a, b number.Number) (float64, bool) {
	sum := number.Sum{Total: a.Float}.Plus(-b.Float).Plus(float64(a.Residual - b.Residual))
	return sum.Total, sum.Lost == 0
}

// distanceTimesWhole returns the exact distance times Whole.
func (o *Offset) distanceTimesWhole() *big.Float {
	from := unrounded(o.From)
	rise := multiply(newExactFloat().Sub(unrounded(o.Value), from), o.Whole)
	lineRise := multiply(newExactFloat().Sub(unrounded(o.To), from), o.Done)
	return rise.Abs(rise.Sub(rise, lineRise))
}

// newExactFloat returns a zero with enough precision to hold a difference of floats, times two counts of ticks.
func newExactFloat() *big.Float { return new(big.Float).SetPrec(2400) }

// unrounded returns a number with its residual added.
func unrounded(n number.Number) *big.Float {
	float := newExactFloat().SetFloat64(n.Float)
	if n.Residual == 0 {
		return float
	}
	return float.Add(float, big.NewFloat(float64(n.Residual)))
}

func multiply(x *big.Float, ticks uint64) *big.Float {
	return newExactFloat().Mul(x, new(big.Float).SetUint64(ticks))
}

// roundUp returns the least float that is not below x.
func roundUp(x *big.Rat) float64 {
	nearest, _ := x.Float64()
	if number.IsFinite(nearest) && new(big.Rat).SetFloat64(nearest).Cmp(x) < 0 {
		return math.Nextafter(nearest, math.Inf(1))
	}
	return nearest
}
