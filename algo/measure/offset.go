package measure

import (
	"math"
	"math/big"

	"tsthin/internal/number"
)

// Offset is how a point lies to a straight piece of line. Its distance is, in exact arithmetic,
//
//	|Value - (From + (To - From) * Done / Whole)|
//
// All three values must be finite, and Done at most Whole, which must be above zero.
type Offset struct {
	Value, From, To number.Number
	Done, Whole     uint64 // the ticks from the start of the piece to the point, and to its end
}

// levelOffset is that of a point from a level line.
func levelOffset(value, level number.Number) Offset {
	return Offset{Value: value, From: level, To: level, Whole: 1}
}

// Distance returns the exact distance. It is slow.
func (o *Offset) Distance() *big.Rat {
	distance, _ := o.timesWhole().Rat(nil)
	return distance.Quo(distance, new(big.Rat).SetUint64(o.Whole))
}

// The roundings of an estimate add up to less than ten times 2^-53 of its terms. Only a division can underflow.
const rounding, underflow = 0x1p-49, 0x1p-1000

// estimate returns the distance in floats, and a slack that the exact one lies within. Neither is finite after an overflow.
func (o *Offset) estimate() (distance, slack float64) {
	rise := difference(o.Value, o.From)
	// The conversion keeps the compiler from fusing the product, which would differ between processors.
	lineRise := float64(difference(o.To, o.From)*float64(o.Done)) / float64(o.Whole)
	return math.Abs(rise - lineRise), (math.Abs(rise)+math.Abs(lineRise))*rounding + underflow
}

func difference(a, b number.Number) float64 {
	return (a.Float - b.Float) + float64(a.Residual-b.Residual)
}

// refine is like estimate, with twice the digits. It tells apart the points of a ramp, which only rounding keeps off the line.
// It reports false where floats cannot hold the terms.
func (o *Offset) refine() (distance, slack float64, ok bool) {
	if o.Whole > number.ExactFloats || o.Value.Residual|o.From.Residual|o.To.Residual != 0 {
		return 0, 0, false
	}
	whole := float64(o.Whole)
	rise, riseRest := differenceTimes(o.Value.Float, o.From.Float, whole)
	lineRise, lineRest := differenceTimes(o.To.Float, o.From.Float, float64(o.Done))
	distance = math.Abs((rise-lineRise)+(riseRest-lineRest)) / whole
	terms := (math.Abs(rise) + math.Abs(lineRise)) / whole
	slack = (distance+terms*rounding)*rounding + underflow
	return distance, slack, number.IsFinite(slack)
}

// differenceTimes returns (a - b) * factor as a float, and nearly all that the float lacks.
func differenceTimes(a, b, factor float64) (product, rest float64) {
	sum := number.Sum{Total: a}.Plus(-b)
	product = float64(sum.Total * factor)
	return product, math.FMA(sum.Total, factor, -product) + float64(sum.Lost*factor)
}

// plainDistance returns the exact distance in the two cases that often tie, and that floats can settle:
// the line is level, or the point is on it.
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
	// A fused multiply-add gives just what the rounding of a product lost.
	isOnLine := product == float64(wholeRise*done) && math.FMA(rise, whole, -product) == math.FMA(wholeRise, done, -product)
	return 0, isOnLine && number.IsFinite(product)
}

// exactDifference returns a - b, and whether no rounding went into it.
func exactDifference(a, b number.Number) (float64, bool) {
	sum := number.Sum{Total: a.Float}.Plus(-b.Float).Plus(float64(a.Residual - b.Residual))
	return sum.Total, sum.Lost == 0
}

// timesWhole returns the exact distance times Whole.
func (o *Offset) timesWhole() *big.Float {
	from := unrounded(o.From)
	rise := times(wide().Sub(unrounded(o.Value), from), o.Whole)
	lineRise := times(wide().Sub(unrounded(o.To), from), o.Done)
	return rise.Abs(rise.Sub(rise, lineRise))
}

// wide returns a zero that has room for any difference of floats, times two counts of ticks.
func wide() *big.Float { return new(big.Float).SetPrec(2400) }

func unrounded(n number.Number) *big.Float {
	float := wide().SetFloat64(n.Float)
	if n.Residual == 0 {
		return float
	}
	return float.Add(float, big.NewFloat(float64(n.Residual)))
}

func times(x *big.Float, ticks uint64) *big.Float {
	return wide().Mul(x, new(big.Float).SetUint64(ticks))
}

// roundUp returns the least float that is not below x.
func roundUp(x *big.Rat) float64 {
	nearest, _ := x.Float64()
	if number.IsFinite(nearest) && new(big.Rat).SetFloat64(nearest).Cmp(x) < 0 {
		return math.Nextafter(nearest, math.Inf(1))
	}
	return nearest
}
