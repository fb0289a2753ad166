package aggregate

import (
	"math"

	"tsthin/internal/number"
)

func stddevFunction() Function {
	return Function{Name: "stddev", start: fold(func(s spread) Result {
		if s.count < 2 {
			return Result{}
		}
		return floatResult(s.squares.root(s.count - 1))
	})}
}

// squareSum keeps very large and very small squares apart, scaled so that they neither overflow nor vanish.
type squareSum struct{ small, usual, large float64 }

const squareScale = 0x1p600

// add takes two factors of about the same size.
func (s *squareSum) add(a, b float64) {
	switch size := math.Abs(a); {
	case size > 0x1p400:
		s.large += float64(a / squareScale * (b / squareScale))
	case size < 0x1p-400:
		s.small += float64(a * squareScale * (b * squareScale))
	default:
		s.usual += float64(a * b)
	}
}

func (s *squareSum) root(divisor float64) float64 {
	switch {
	case s.large != 0:
		return math.Sqrt((s.large+s.usual/squareScale/squareScale)/divisor) * squareScale
	case s.usual != 0:
		return math.Sqrt((s.usual + s.small/squareScale/squareScale) / divisor)
	}
	return math.Sqrt(s.small/divisor) / squareScale
}

// spread is Welford's running variance, of the distances from the first value so that a large offset costs no digits.
type spread struct {
	origin      number.Number
	count, mean float64
	squares     squareSum
}

func (s spread) distance(n number.Number) float64 {
	return (n.Float - s.origin.Float) + float64(n.Residual-s.origin.Residual)
}

func (s spread) with(cells *Cells) spread {
	for i := range cells.Times {
		if !cells.counts(i) {
			continue
		}
		if s.count++; s.count == 1 {
			s.origin = cells.Numbers.At(i)
		}
		v := s.distance(cells.Numbers.At(i))
		step := v - s.mean
		s.mean += step / s.count
		s.squares.add(step, v-s.mean)
	}
	return s
}

// merge is Chan's formula.
func (s spread) Merge(later spread) spread {
	if s.count == 0 {
		return later
	}
	if later.count == 0 {
		return s
	}
	count, step := s.count+later.count, s.distance(later.origin)+later.mean-s.mean
	shift := float64(step * (later.count / count))
	squares := squareSum{s.squares.small + later.squares.small, s.squares.usual + later.squares.usual, s.squares.large + later.squares.large}
	squares.add(step, shift*s.count)
	return spread{s.origin, count, s.mean + shift, squares}
}
