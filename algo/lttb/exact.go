package lttb

import (
	"math"
	"math/bits"

	"tsthin/internal/number"
	"tsthin/internal/spill"
)

// The exact area of a triangle is in proportion to |X*(vB - vA) - (tB - tA)*Y|, where X and Y are the sums
// of t - tA and v - vA over the points ahead. With values counted in a unit, a power of two that divides
// them all, these are integers.

// chooseExactly returns the row of B. Unless the triangle is blind, the bucket must have been scanned.
func (t *triangle) chooseExactly() int64 {
	areas := t.newAreas()
	areas.addRepeated(t.a.value.Negated(), t.ahead.total.Count)
	for i := range t.ahead.pieces {
		p := &t.ahead.pieces[i]
		if p.IsFlat() {
			areas.addRepeated(number.Number{Float: p.Low}, p.Count)
			continue
		}
		for points := range t.track.log.Points(t.track.index, p.rows) {
			areas.addFinite(points.Values)
		}
	}
	t.winner = t.bucket.total.First.Row
	for i := range t.bucket.pieces {
		if p := &t.bucket.pieces[i]; t.isBlind() || t.mayWin(t.bound(p)) {
			t.comparePiece(areas, p)
		}
	}
	return t.winner
}

func (t *triangle) newAreas() areas {
	unit := t.unit()
	// Wrapping integers give the true area as long as that fits, however large the terms.
	largest := math.Ldexp((t.best+t.margin)*float64(t.ahead.total.Count), -unit)
	if t.isBlind() || largest >= 0x1p125 {
		return newBigAreas(unit, t.a, t.timesAhead())
	}
	return newWideAreas(unit, t.a, t.timesAhead())
}

// comparePiece goes through the rows in order, so that a tie is left to the earliest.
func (t *triangle) comparePiece(areas areas, p *piece) {
	if !p.IsFlat() {
		for points := range t.track.log.Points(t.track.index, p.rows) {
			t.comparePoints(areas, &points)
		}
		return
	}
	level := number.Number{Float: p.Low}
	if areas.beats(p.First.Time, level) {
		t.winner = p.First.Row
	}
	if areas.beats(p.Last.Time, level) {
		t.winner = p.Last.Row
	}
}

func (t *triangle) comparePoints(areas areas, p *spill.Points) {
	isBlind := t.isBlind()
	floor := t.best - t.margin
	for i, value := range p.Values.Floats {
		isContender := number.IsFinite(value) && (isBlind || t.line.Score(p.Times[i], value) >= floor)
		if isContender && areas.beats(p.Times[i], p.Values.At(i)) {
			t.winner = p.First + int64(i)
		}
	}
}

// anyUnit is the unit of a value that all units divide.
const anyUnit = math.MaxInt16

// lowestBit returns the exponent of the largest power of two that divides a value.
func lowestBit(value float64) int {
	mantissa, exponent := number.Split(value)
	if mantissa == 0 || !number.IsFinite(value) {
		return anyUnit
	}
	return exponent + bits.TrailingZeros64(uint64(mantissa))
}

// unit returns the exponent of a power of two that divides every value.
func (t *triangle) unit() int {
	unit := lowestBit(t.a.value.Float)
	if t.a.value.Residual != 0 {
		unit = 0
	}
	return min(unit, t.unitOf(t.bucket), t.unitOf(t.ahead))
}

func (t *triangle) unitOf(b *bucket) int {
	// A coarser unit keeps the integers smaller, but it is worth looking for only among so few points.
	const fewPoints = 64
	if b.total.IsFlat() {
		return lowestBit(b.total.Low)
	}
	unit := anyUnit
	if max(-b.total.Low, b.total.High) >= number.ExactFloats {
		unit = 0
	}
	// No value has a finer last place than the one nearest to zero.
	if nearest := max(b.total.Low, -b.total.High); nearest > 0 && b.total.Count > fewPoints {
		_, exponent := number.Split(nearest)
		return min(unit, exponent)
	}
	for points := range t.track.log.Points(t.track.index, b.rows) {
		for _, value := range points.Values.Floats {
			unit = min(unit, lowestBit(value))
		}
	}
	return unit
}
