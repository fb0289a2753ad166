package lttb

import (
	"math"
	"math/big"
	"math/bits"

	"tsthin/internal/number"
	"tsthin/internal/spill"
)

// The exact area of a triangle is in proportion to |X*(vB - vA) - (tB - tA)*Y|,
// where X and Y are the sums of t - tA and v - vA over the points ahead. With
// values counted in the smallest power of two that any of them has, these are integers.

// eachFinite replays the finite points of a pane. Of a flat one it gives only the two ends.
func (t *triangle) eachFinite(pane *tally, visit func(p spill.Points)) {
	if !pane.isFlat() && pane.count > 1 {
		for points := range t.log.Points(t.column, pane.rows) {
			visit(points)
		}
		return
	}
	for _, p := range [...]point{pane.first, pane.last} {
		one := spill.Points{First: p.row, Times: []int64{p.time}}
		one.Values.Push(p.value)
		visit(one)
	}
}

func lowestBit(near float64) int {
	mantissa, exponent := number.Split(near)
	if mantissa == 0 || !number.IsFinite(near) {
		return math.MaxInt32
	}
	return exponent + bits.TrailingZeros64(uint64(mantissa))
}

// unit returns an exponent that makes every value an integer.
func (t *triangle) unit() int {
	unit := lowestBit(t.a.value.Float)
	if t.a.value.Residual != 0 {
		unit = 0
	}
	for _, b := range [...]*bucket{t.bucket, t.ahead} {
		for i := range b.panes() {
			if pane := &b.panes()[i]; pane.count > 0 {
				unit = min(unit, t.unitOf(pane))
			}
		}
	}
	return min(unit, math.MaxInt16)
}

func (t *triangle) unitOf(pane *tally) int {
	unit := math.MaxInt32
	if max(-pane.low, pane.high) >= number.ExactFloats {
		unit = 0
	}
	if nearest := max(pane.low, -pane.high); pane.isFlat() {
		return lowestBit(pane.low)
	} else if nearest > 0 && pane.count > 64 {
		_, exponent := number.Split(nearest)
		return min(unit, exponent)
	}
	t.eachFinite(pane, func(p spill.Points) {
		for _, near := range p.Values.Floats {
			unit = min(unit, lowestBit(near))
		}
	})
	return unit
}

// arithmetic is integers of some kind.
type arithmetic interface {
	addAhead(values spill.Points)
	addRepeated(value number.Number, count int64)
	// beats reports whether a point's area is larger than all before it.
	beats(time int64, value number.Number) bool
}

func (t *triangle) chooseExactly() point {
	var areas arithmetic
	// Wrapping integers give the true area as long as that fits, however large the terms.
	if unit := t.unit(); math.Ldexp((t.best+t.margin)*float64(t.ahead.total().count), -unit) < 0x1p125 && !math.IsInf(t.margin, 1) {
		areas = &wideAreas{unit: unit, time: number.WideOf(t.a.time), value: t.a.value.Scaled(unit), x: t.timesAhead(), best: number.WideOf(-1)}
	} else {
		areas = newBigAreas(t, unit)
	}
	areas.addRepeated(t.a.value.Negated(), t.ahead.total().count)
	for i := range t.ahead.panes() {
		if pane := &t.ahead.panes()[i]; pane.count == 1 || pane.count > 0 && pane.isFlat() {
			areas.addRepeated(pane.first.value, pane.count)
		} else if pane.count > 0 {
			t.eachFinite(pane, areas.addAhead)
		}
	}
	winner, floor, blind := t.bucket.total().first, t.best-t.margin, math.IsInf(t.margin, 1)
	for i := range t.bucket.panes() {
		if !t.mayWin(&t.bucket.panes()[i]) {
			continue
		}
		t.eachFinite(&t.bucket.panes()[i], func(p spill.Points) {
			for i, near := range p.Values.Floats {
				if (blind || t.scoreOf(p.Times[i], near) >= floor) && number.IsFinite(near) && areas.beats(p.Times[i], p.Values.At(i)) {
					winner = pointOf(p, i)
				}
			}
		})
	}
	return winner
}

type wideAreas struct {
	unit                    int
	time, value, x, y, best number.Wide
}

func (w *wideAreas) addAhead(p spill.Points) {
	y := w.y
	for i, near := range p.Values.Floats {
		if number.IsFinite(near) {
			y = y.Add(p.Values.At(i).Scaled(w.unit))
		}
	}
	w.y = y
}

func (w *wideAreas) addRepeated(value number.Number, count int64) {
	w.y = w.y.Add(value.Scaled(w.unit).Mul(number.WideOf(count)))
}

func (w *wideAreas) beats(time int64, value number.Number) bool {
	area := w.x.Mul(value.Scaled(w.unit).Sub(w.value)).Sub(number.WideOf(time).Sub(w.time).Mul(w.y)).Abs()
	if !w.best.Less(area) {
		return false
	}
	w.best = area
	return true
}

type bigAreas struct {
	unit                    int
	time, value, x, y, best *big.Int
	term, other, area       big.Int
}

func newBigAreas(t *triangle, unit int) *bigAreas {
	b := &bigAreas{unit: unit, time: big.NewInt(t.a.time), x: t.timesAhead().Big(), y: new(big.Int), best: big.NewInt(-1)}
	b.value = new(big.Int).Set(b.scaled(t.a.value))
	return b
}

// scaled returns its result in term.
func (b *bigAreas) scaled(value number.Number) *big.Int {
	mantissa, exponent := number.Split(value.Float)
	if b.term.SetInt64(mantissa); exponent >= b.unit {
		b.term.Lsh(&b.term, uint(exponent-b.unit))
	} else {
		b.term.Rsh(&b.term, uint(b.unit-exponent))
	}
	if value.Residual != 0 {
		b.term.Add(&b.term, b.other.Lsh(b.other.SetInt64(int64(value.Residual)), uint(-b.unit)))
	}
	return &b.term
}

func (b *bigAreas) addAhead(p spill.Points) {
	for i, near := range p.Values.Floats {
		if number.IsFinite(near) {
			b.y.Add(b.y, b.scaled(p.Values.At(i)))
		}
	}
}

func (b *bigAreas) addRepeated(value number.Number, count int64) {
	b.y.Add(b.y, b.area.Mul(b.scaled(value), big.NewInt(count)))
}

func (b *bigAreas) beats(time int64, value number.Number) bool {
	b.area.Mul(b.x, b.term.Sub(b.scaled(value), b.value))
	b.term.Mul(b.y, b.other.Sub(b.other.SetInt64(time), b.time))
	if b.area.Abs(b.area.Sub(&b.area, &b.term)).Cmp(b.best) <= 0 {
		return false
	}
	b.best.Set(&b.area)
	return true
}
