package simplify

import (
	"math"

	"tsthin/internal/number"
	"tsthin/internal/simd"
)

// skim takes plain rows of a series with one column, from the one after the current row on, and returns how many it took.
// forced has an entry for each row that it may take.
//
// A row is plain if it is not forced, has an ordinary float, and follows another point without a gap. Nearly all rows are.
// In a stretch of them only the beam changes, so they need little of what feedRow does. The last of the stretch
// is left to feedRow, which brings the rest of the state up to date.
func (r *reducer) skim(s *series, forced []bool) int {
	if len(s.columns) != 1 || !r.now.hasPoint || r.Heartbeat != Never {
		return 0
	}
	cells := &r.rows.Numbers[r.Columns[0].Index]
	if len(cells.Residuals) > 0 {
		return 0
	}
	lo := r.now.index + 1
	count := r.countPlain(r.rows.Times[lo:], cells.Floats[lo:], forced) - 1
	if count <= 0 {
		return 0
	}
	c := &s.columns[0]
	b := c.beam
	values := cells.Floats[lo:][:count]
	times := r.rows.Times[lo:][:count]
	for k, value := range values {
		p := point{time: times[k], value: number.Number{Float: value}}
		reaching, ended := c.narrow(b.live, p)
		slot := b.advance(r, c.group.rows+int64(k+1), lo+k, reaching, ended)
		c.makeRoom(r, slot)
		c.open(slot, p)
	}
	c.cellTime = times[count-1]
	c.group.rows += int64(count)
	s.rows += int64(count)
	return count
}

// countPlain returns how many plain rows follow the current one, which must have a point.
func (r *reducer) countPlain(times []int64, values []float64, forced []bool) int {
	previous := r.now.time
	for k, isForced := range forced {
		step := uint64(times[k] - previous)
		isOrdinary := math.Abs(values[k]) <= simd.LargestInCone
		if isForced || step == 0 || step > r.Gap || !isOrdinary {
			return k
		}
		previous = times[k]
	}
	return len(forced)
}
