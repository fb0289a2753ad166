package lttb

import (
	"math"

	"tsthin/internal/number"
	"tsthin/internal/spill"
	"tsthin/internal/table"
)

// triangle finds the point B of a bucket that makes the largest triangle with
// A and the mean C of the points ahead. It scores in floats, and leaves to
// exact arithmetic only the points within the rounding error of the best.
type triangle struct {
	log           *spill.RowLog
	column        int
	a             point
	bucket, ahead *bucket
	bounds        *[]float64 // scratch

	towardTime, towardValue float64 // C - A
	margin                  float64 // twice the most that a score can be off; infinite if floats are no use
	best, second            float64
	winner                  point
}

// scoreOf is twice the area.
func (t *triangle) scoreOf(time int64, value float64) float64 {
	return math.Abs(t.towardTime*(value-t.a.value.Float) - float64(time-t.a.time)*t.towardValue)
}

// bound is the highest score in a pane's bounding box, which one of two opposite corners has.
func (t *triangle) bound(pane *tally) float64 {
	early, late := pane.low, pane.high
	if (t.towardTime < 0) == (t.towardValue < 0) {
		early, late = late, early
	}
	a, b := t.scoreOf(pane.first.time, early), t.scoreOf(pane.last.time, late)
	if a > b {
		return a
	}
	return b
}

// timesAhead returns the count of the points ahead times (C - A)'s time.
func (t *triangle) timesAhead() number.Wide {
	return t.ahead.total().times.Sub(number.WideOf(t.ahead.total().count).Mul(number.WideOf(t.a.time)))
}

// aim works out C and the margin. With u = 2^-53 and values up to size, a
// difference of values is off by at most 4u*size (the rests of big integers
// included), the mean of n by n*u*size more, and each product by 4u of itself.
// The margin allows twice that, which also covers fused operations.
func (t *triangle) aim() {
	own, ahead := t.bucket.total(), t.ahead.total()
	count := float64(ahead.count)
	t.towardTime, t.towardValue = t.timesAhead().Float()/count, ahead.sum/count-t.a.value.Float
	size := max(math.Abs(t.a.value.Float), -own.low, own.high, -ahead.low, ahead.high)
	earliest, latest := min(own.first.time, t.a.time), max(own.last.time, t.a.time)
	reach := float64(uint64(latest - earliest))
	scale := size * (16*math.Abs(t.towardTime) + (count+16)*reach)
	// The last term is for results too small for full precision.
	if t.margin = scale*0x1p-51 + 0x1p-1000; latest-earliest < 0 || !(scale < 1e300) || !(size*count < 1e300) {
		t.margin = math.Inf(1)
	}
}

func (t *triangle) choose() point {
	if own := t.bucket.total(); own.count == 1 {
		return own.first
	}
	if t.aim(); math.IsInf(t.margin, 1) {
		return t.chooseExactly()
	}
	t.best, t.second = math.Inf(-1), math.Inf(-1)
	// Starting with the most promising pane lets the bounds rule out most of the others.
	panes, top := t.bucket.panes(), 0
	bounds := table.Resize(*t.bounds, len(panes))
	if len(panes) > 1 {
		for i, highest := 0, -1.0; i < len(panes); i++ {
			if bounds[i] = math.Inf(-1); panes[i].count > 0 {
				bounds[i] = t.bound(&panes[i])
			}
			if bounds[i] > highest {
				top, highest = i, bounds[i]
			}
		}
	}
	*t.bounds = bounds
	t.scan(&panes[top])
	for i, bound := range bounds {
		if bound >= t.best-2*t.margin && i != top {
			t.scan(&panes[i])
		}
	}
	if t.second < t.best-t.margin {
		return t.winner
	}
	return t.chooseExactly()
}

func (t *triangle) mayWin(pane *tally) bool {
	return pane.count > 0 && (math.IsInf(t.margin, 1) || t.bound(pane) >= t.best-2*t.margin)
}

func (t *triangle) scan(pane *tally) {
	// Along a level line, the area is largest at one of the ends.
	if pane.isFlat() {
		if t.offer(pane.first); pane.last.row != pane.first.row {
			t.offer(pane.last)
		}
		return
	}
	for points := range t.log.Points(t.column, pane.rows) {
		t.scanPoints(points)
	}
}

func (t *triangle) offer(p point) {
	if score := t.scoreOf(p.time, p.value.Float); score > t.best {
		t.best, t.second, t.winner = score, t.best, p
	} else {
		t.second = max(t.second, score)
	}
}

func (t *triangle) scanPoints(p spill.Points) {
	towardTime, towardValue, time, value := t.towardTime, t.towardValue, t.a.time, t.a.value.Float
	best, second, winner := t.best, t.second, -1
	times := p.Times[:len(p.Values.Floats)]
	for i, near := range p.Values.Floats {
		signed := towardTime*(near-value) - float64(times[i]-time)*towardValue
		if !(signed > second || -signed > second) {
			continue
		}
		// A point that is not finite scores NaN or infinity.
		if score := math.Abs(signed); score <= math.MaxFloat64 {
			if second = score; score > best {
				best, second, winner = score, best, i
			}
		}
	}
	if t.best, t.second = best, second; winner >= 0 {
		t.winner = pointOf(p, winner)
	}
}
