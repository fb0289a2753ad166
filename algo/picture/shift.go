package picture

import "cmp"

// shiftAll moves each unprotected vertex that is left to a better candidate between its neighbours, if it finds one.
// The neighbours that a vertex had when it was ranked are mostly removed by now, so on a curve it is seldom in the best place.
func (p *pruner) shiftAll(tolerance float64) {
	for i := int32(0); i != none; {
		v := p.vertices[i]
		if !v.isProtected && v.next-v.previous <= p.maxSegmentLength {
			p.remove(i)
			p.restore(p.bestBend(v.previous, i, v.next, tolerance), v.previous, v.next)
		}
		i = v.next
	}
}

// bend is a vertex by way of which two others could be joined.
type bend struct {
	vertex   int32
	gain     int     // how many fewer pixels are wrong than with a straight line
	distance float64 // the error that is left
}

// isBetter prefers the least error beyond the tolerance, then the fewest wrong pixels, and then the least error.
func (b bend) isBetter(other bend, tolerance float64) bool {
	return cmp.Or(
		cmp.Compare(max(b.distance, tolerance), max(other.distance, tolerance)),
		cmp.Compare(other.gain, b.gain),
		cmp.Compare(b.distance, other.distance),
	) < 0
}

// bestBend returns a removed vertex by way of which to join two neighbours. The result is current, unless another is better.
// Trying all vertices would take quadratic time, so it tries a few at even steps, and then closes in on the best.
func (d *drawing) bestBend(from, current, to int32, tolerance float64) int32 {
	best := bend{vertex: current, gain: d.gainVia(from, current, to), distance: d.distanceVia(from, current, to)}
	try := func(via int32) {
		gain := d.gainVia(from, via, to)
		if gain < best.gain && best.distance <= tolerance {
			return // It cannot be better, so its error need not be measured.
		}
		if b := (bend{vertex: via, gain: gain, distance: d.distanceVia(from, via, to)}); b.isBetter(best, tolerance) {
			best = b
		}
	}
	const maxSteps = 16
	step := (to-from)/maxSteps + 1
	for via := from + step; via < to; via += step {
		try(via)
	}
	for step /= 2; step > 0; step /= 2 {
		centre := best.vertex
		try(max(centre-step, from+1))
		try(min(centre+step, to-1))
	}
	return best.vertex
}

// gainVia returns how many fewer pixels would be wrong with a removed vertex back between two neighbours.
func (d *drawing) gainVia(from, via, to int32) int {
	d.restore(via, from, to)
	gain := d.addedLoss(via)
	d.remove(via)
	return gain
}

// distanceVia returns the error of a line from one vertex to another by way of a third.
func (d *drawing) distanceVia(from, via, to int32) float64 {
	_, before := d.farthest(from, via)
	_, after := d.farthest(via, to)
	return max(before, after)
}
