package lttb

import (
	"math"

	"tsthin/internal/number"
	"tsthin/internal/simd"
	"tsthin/internal/spill"
	"tsthin/internal/table"
)

// point is a cell that is not null.
type point struct {
	row, time int64
	value     number.Number
}

func pointOf(p spill.Points, i int) point {
	return point{p.First + int64(i), p.Times[i], p.Values.At(i)}
}

func pointsOf(run *table.Rows, column, lo, hi int, row int64) spill.Points {
	return spill.Points{First: row, Times: run.Times[lo:hi], Values: run.Numbers[column].Slice(lo, hi)}
}

// tally sums up the points of some rows, so that LTTB need not come back for the mean or for a bound.
type tally struct {
	pane int64
	rows spill.Span // starts at a point; empty if there is none

	// Of the finite points:
	count       int64
	times       number.Wide
	sum         float64
	low, high   float64
	first, last point // the earliest with the first time, and with the last
}

func (t *tally) isEmpty() bool { return t.rows.To == t.rows.From }

// isFlat is false for big integers, which may differ in their rests.
func (t *tally) isFlat() bool { return t.low == t.high && math.Abs(t.low) < number.ExactFloats }

// add takes the points that follow.
func (t *tally) add(p spill.Points) {
	near, lo := p.Values.Floats, 0
	for lo < len(near) && number.IsNull(near[lo]) {
		lo++
	}
	if lo == len(near) {
		return
	}
	more := tally{rows: spill.Span{From: p.First + int64(lo), To: p.First + int64(len(near))}}
	if more.sum, more.times = sums(near[lo:], p.Times[lo:]); number.IsFinite(more.sum) {
		more.count = int64(len(near) - lo)
		more.low, more.high = simd.MinMax(near[lo:])
	} else {
		more.addFinite(near[lo:], p.Times[lo:])
	}
	if more.count > 0 {
		hi := len(near) - 1
		for !number.IsFinite(near[lo]) {
			lo++
		}
		for !number.IsFinite(near[hi]) {
			hi--
		}
		for i := hi - 1; i >= lo && p.Times[i] == p.Times[hi]; i-- {
			if number.IsFinite(near[i]) {
				hi = i
			}
		}
		more.first, more.last = pointOf(p, lo), pointOf(p, hi)
	}
	t.merge(&more)
}

// sums adds the halves of the times apart, which cannot overflow and needs no carry.
func sums(values []float64, times []int64) (sum float64, total number.Wide) {
	var odd float64
	var upper, lower int64
	for i, t := range times[:len(values)] {
		sum, odd = odd+values[i], sum
		upper, lower = upper+t>>32, lower+t&math.MaxUint32
	}
	return sum + odd, number.WideOf(upper).Mul(number.WideOf(1 << 32)).Add(number.WideOf(lower))
}

func (t *tally) addFinite(values []float64, times []int64) {
	t.sum, t.times, t.low, t.high = 0, number.Wide{}, math.Inf(1), math.Inf(-1)
	for i, v := range values {
		if number.IsFinite(v) {
			t.count, t.sum, t.times = t.count+1, t.sum+v, t.times.Add(number.WideOf(times[i]))
			t.low, t.high = min(t.low, v), max(t.high, v)
		}
	}
}

func (t *tally) merge(later *tally) {
	if t.isEmpty() {
		t.rows.From = later.rows.From
	}
	t.rows.To = later.rows.To
	switch {
	case later.count == 0:
		return
	case t.count == 0:
		t.low, t.high, t.first, t.last = later.low, later.high, later.first, later.last
	case later.last.time > t.last.time:
		t.last = later.last
	}
	t.count, t.times, t.sum = t.count+later.count, t.times.Add(later.times), t.sum+later.sum
	if later.low < t.low {
		t.low = later.low
	}
	if later.high > t.high {
		t.high = later.high
	}
}

// tallyOf sums up one point.
func tallyOf(p point) tally {
	t := tally{rows: spill.Span{From: p.row, To: p.row + 1}}
	if near := p.value.Float; number.IsFinite(near) {
		t.count, t.times, t.sum, t.low, t.high, t.first, t.last = 1, number.WideOf(p.time), near, near, near, p, p
	}
	return t
}

// bucket is the points that LTTB picks one from, pane by pane.
type bucket struct {
	many  []tally // not owned; empty if the whole is one pane
	whole [1]tally
}

func bucketOf(panes []tally) bucket {
	b := bucket{many: panes}
	for i := range panes {
		if !panes[i].isEmpty() {
			b.total().merge(&panes[i])
		}
	}
	return b
}

func (b *bucket) total() *tally { return &b.whole[0] }

func (b *bucket) panes() []tally {
	if len(b.many) < 2 {
		return b.whole[:]
	}
	return b.many
}
