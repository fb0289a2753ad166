package aggregate

import (
	"math"

	"tsthin/internal/number"
)

func init() { register(Function{Name: "stddev", attach: summarize((*variance).stddev)}) }

// variance is Welford's running variance. It works on the distances from the first value, so a large offset costs no digits.
type variance struct {
	origin      number.Number    // the first value
	count, mean float64          // the mean is measured from origin
	squares     number.SquareSum // of the deviations from the mean
}

func (v *variance) distance(n number.Number) float64 {
	return (n.Float - v.origin.Float) + float64(n.Residual-v.origin.Residual)
}

func (v *variance) add(c cells) {
	numbers := c.numbers()
	// Locals stay in registers.
	count := v.count
	mean := v.mean
	squares := v.squares
	for row := c.lo; row < c.hi; row++ {
		n := numbers.At(row)
		if math.IsNaN(n.Float) {
			continue
		}
		if count == 0 {
			v.origin = n
		}
		count++
		distance := v.distance(n)
		step := distance - mean
		mean += step / count
		squares = squares.Plus(step, distance-mean)
	}
	v.count = count
	v.mean = mean
	v.squares = squares
}

// Merge is Chan's formula.
func (v variance) Merge(later variance) variance {
	if v.count == 0 {
		return later
	}
	if later.count == 0 {
		return v
	}
	count := v.count + later.count
	step := v.distance(later.origin) + later.mean - v.mean
	shift := float64(step * (later.count / count))
	squares := v.squares.Merge(later.squares).Plus(step, shift*v.count)
	return variance{origin: v.origin, count: count, mean: v.mean + shift, squares: squares}
}

// stddev returns the sample standard deviation, which divides by one less than the count.
func (v *variance) stddev() result {
	if v.count < 2 {
		return result{}
	}
	return floatResult(v.squares.Root(v.count - 1))
}
