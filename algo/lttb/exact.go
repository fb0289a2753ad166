package lttb

import (
	"math"
	"math/bits"

	"tsthin/internal/number"
	"tsthin/internal/spill"
)

// The exact area of a triangle is in proportion to |X*(vB - vA) - (tB - tA)*Y|, where X and Y are the sums
// of t - tA and v - vA over the finite points (t, v) of the next bucket. Values are counted in a unit, which is
// a power of two that divides them all. So every term is an integer.

// chooseExactly returns the row of B. Unless the scores may overflow, scanBucket must have run, so that most points can be
// ruled out by their scores.
func (t *triangle) chooseExactly() int64 {
	areas := t.newAreas()
	areas.addRepeated(t.a.value.Negated(), t.next.total.Count)
	for i := range t.next.pieces {
		p := &t.next.pieces[i]
		if p.IsFlat() {
			areas.addRepeated(number.Number{Float: p.Low}, p.Count)
			continue
		}
		for points := range t.source.log.Points(t.source.numbersIndex, p.rows) {
			areas.addFinite(points.Values)
		}
	}
	t.winner = t.bucket.total.First.Row
	for i := range t.bucket.pieces {
		if p := &t.bucket.pieces[i]; t.mayOverflow() || t.mayWin(t.bound(p)) {
			t.comparePiece(areas, p)
		}
	}
	return t.winner
}

// newAreas chooses the kind of integer that is large enough for this triangle.
func (t *triangle) newAreas() areas {
	unit := t.unit()
	// 128-bit integers wrap around. So they give the true area as long as the area itself fits, however large its terms are.
	maxArea := math.Ldexp((t.best+t.margin)*float64(t.next.total.Count), -unit)
	if t.mayOverflow() || maxArea >= 0x1p125 {
		return newBigAreas(unit, t.a, t.sumOfNextTimes())
	}
	return newWideAreas(unit, t.a, t.sumOfNextTimes())
}

// comparePiece updates the winner with the points of a piece. It goes in row order, so that the earliest point wins a tie.
func (t *triangle) comparePiece(areas areas, p *piece) {
	if !p.IsFlat() {
		for points := range t.source.log.Points(t.source.numbersIndex, p.rows) {
			t.comparePoints(areas, &points)
		}
		return
	}
	value := number.Number{Float: p.Low}
	if areas.beats(p.First.Time, value) {
		t.winner = p.First.Row
	}
	if areas.beats(p.Last.Time, value) {
		t.winner = p.Last.Row
	}
}

func (t *triangle) comparePoints(areas areas, p *spill.Points) {
	mayOverflow := t.mayOverflow()
	minScore := t.best - t.margin
	for i, value := range p.Values.Floats {
		isContender := number.IsFinite(value) && (mayOverflow || t.line.Score(p.Times[i], value) >= minScore)
		if isContender && areas.beats(p.Times[i], p.Values.At(i)) {
			t.winner = p.First + int64(i)
		}
	}
}

// anyUnit is the lowestBit of a value that puts no limit on the unit: zero, or a value that is not finite.
const anyUnit = math.MaxInt16

// lowestBit returns the exponent of the largest power of two that divides a value.
func lowestBit(value float64) int {
	mantissa, exponent := number.Split(value)
	if mantissa == 0 || !number.IsFinite(value) {
		return anyUnit
	}
	return exponent + bits.TrailingZeros64(uint64(mantissa))
}

// unit returns the exponent of a power of two that divides A's value, and every finite value in both buckets.
func (t *triangle) unit() int {
	unit := lowestBit(t.a.value.Float)
	if t.a.value.Residual != 0 {
		unit = 0
	}
	return min(unit, t.unitOf(t.bucket), t.unitOf(t.next))
}

// unitOf returns the exponent of a power of two that divides every finite value in a bucket.
func (t *triangle) unitOf(b *bucket) int {
	// A coarser unit keeps the integers smaller. But finding it means reading every value, which pays only in a small bucket.
	const fewPoints = 64
	if b.total.IsFlat() {
		return lowestBit(b.total.Low)
	}
	unit := anyUnit
	if max(-b.total.Low, b.total.High) >= number.ExactFloats {
		unit = 0 // Such large values may have residuals, which can be any integer.
	}
	// If all values have one sign, none has a finer last bit than the value that is nearest to zero.
	if nearestToZero := max(b.total.Low, -b.total.High); nearestToZero > 0 && b.total.Count > fewPoints {
		_, exponent := number.Split(nearestToZero)
		return min(unit, exponent)
	}
	for points := range t.source.log.Points(t.source.numbersIndex, b.rows) {
		for _, value := range points.Values.Floats {
			unit = min(unit, lowestBit(value))
		}
	}
	return unit
}
