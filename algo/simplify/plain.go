package simplify

import (
	"math"

	"tsthin/internal/number"
	"tsthin/internal/simd"
)

// feedPlainRows is the fast path for a series with one column. It takes plain rows that follow the current row, and returns how
// many it took. forced has an entry for each row that it may take.
//
// A row is plain if it is not forced, has a float that the vector kernel can take, and follows another point at a later time
// and without a gap. Nearly all rows are plain. They change only the beam, so they need little of what feedRow does. The last
// plain row in succession is left to feedRow, which brings the rest of the state up to date.
func (r *reducer) feedPlainRows(s *series, forced []bool) int {
	if len(s.columns) != 1 || !r.current.hasPoint || r.Heartbeat != Never {
		return 0
	}
	cells := &r.rows.Numbers[r.Columns[0].Index]
	if len(cells.Residuals) > 0 {
		return 0
	}
	lo := r.current.index + 1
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
		slot := b.advance(r, c.group.rowCount+int64(k+1), lo+k, reaching, ended)
		c.makeRoom(r, slot)
		c.open(slot, p)
	}
	c.cellTime = times[count-1]
	c.group.rowCount += int64(count)
	s.rowCount += int64(count)
	return count
}

// countPlain returns how many plain rows follow the current one, which must have a point.
func (r *reducer) countPlain(times []int64, values []float64, forced []bool) int {
	previous := r.current.time
	for k, isForced := range forced {
		step := uint64(times[k] - previous)
		fitsKernel := math.Abs(values[k]) <= simd.LargestInCone
		if isForced || step == 0 || step > r.Gap || !fitsKernel {
			return k
		}
		previous = times[k]
	}
	return len(forced)
}
