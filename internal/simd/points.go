package simd

import (
	"math"

	"tsthin/internal/number"
)

// Totals is the sums and the extremes of some points. It leaves out those whose values are not finite.
type Totals struct {
	Count     int64
	Sum       float64 // of the values, added in no fixed order
	TimeSum   int64   // may have wrapped around
	Low, High float64
}

func totalPortable(totals *Totals, times []int64, values []float64) {
	*totals = Totals{Low: math.Inf(1), High: math.Inf(-1)}
	for i, value := range values {
		if !number.IsFinite(value) {
			continue
		}
		totals.Count++
		totals.Sum += value
		totals.TimeSum += times[i]
		if value < totals.Low {
			totals.Low = value
		}
		if value > totals.High {
			totals.High = value
		}
	}
}

// Line is a line segment. It starts at the point (Time, Value), and ends Run later and Rise higher.
type Line struct {
	Time      int64
	Value     float64
	Run, Rise float64
}

// Score returns twice the area of the triangle that a point makes with the line's two ends.
// The float64 conversions keep the compiler from fusing a product with the subtraction, which would round differently.
func (l *Line) Score(time int64, value float64) float64 {
	return math.Abs(float64(l.Run*(value-l.Value)) - float64(float64(time-l.Time)*l.Rise))
}

func farthestPortable(line *Line, times []int64, values []float64) (int, float64, float64) {
	winner := 0
	best, second := math.Inf(-1), math.Inf(-1)
	for i, value := range values {
		score := line.Score(times[i], value)
		switch {
		case !(score > second) || math.IsInf(score, 1): // The score is too low, NaN or infinite.
		case score > best:
			winner = i
			second = best
			best = score
		default:
			second = score
		}
	}
	return winner, best, second
}
