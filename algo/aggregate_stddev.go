package algo

import (
	"math"

	"tsthin/internal/number"
)

func stddevFunction() Function {
	return Function{Name: "stddev", start: fold(func(s spread) Result {
		if s.count < 2 {
			return Result{}
		}
		return floatResult(math.Sqrt(s.squares / (s.count - 1)))
	})}
}

// spread is Welford's running variance, of the distances from the first value so that a large offset costs no digits.
type spread struct {
	origin               number.Number
	count, mean, squares float64
}

func (s spread) distance(n number.Number) float64 {
	return (n.Near - s.origin.Near) + float64(n.Rest-s.origin.Rest)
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
		s.squares += float64(step * (v - s.mean))
	}
	return s
}

// merge is Chan's formula.
func (s spread) merge(later spread) spread {
	if s.count == 0 {
		return later
	}
	if later.count == 0 {
		return s
	}
	count, step := s.count+later.count, s.distance(later.origin)+later.mean-s.mean
	share := later.count / count
	return spread{s.origin, count, s.mean + float64(step*share), s.squares + later.squares + float64(step*step*s.count*share)}
}
