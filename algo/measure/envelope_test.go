package measure

import (
	"math"
	"testing"

	"tsthin/windowing"
)

func TestLinesBreakAtOutagesButNotAtHeartbeats(t *testing.T) {
	for want, slowSteps := range map[int]int{1: 1, 0: 6} {
		var times []int64
		for i := range int64(100) {
			times = append(times, i)
		}
		for range slowSteps {
			times = append(times, times[len(times)-1]+50)
		}
		var e Envelope
		e.Add(windowing.Columns(1000, 0, times[len(times)-1]), times, make([]float64, len(times)))
		breaks := 0
		for _, sample := range e.Line(0) {
			if math.IsNaN(sample.Value) {
				breaks++
			}
		}
		if breaks != want {
			t.Errorf("%d long steps give %d breaks, want %d", slowSteps, breaks, want)
		}
	}
}
