package picture

import "tsthin/algo/measure"

// tryLine takes another line through the vertices in place of the one that is left, if it has fewer wrong pixels and
// not much more error. The other line must have all protected vertices.
//
// It is for the line of minmax. With about a point for each pixel column of a smooth curve, that one pairs up the edges of
// neighbouring columns, which removing one vertex at a time does not find.
func (p *pruner) tryLine(other []int32, tolerance float64) {
	const maxErrorGrowth = 1.25
	own := []int32{0}
	for _, to := range p.segments {
		own = append(own, to)
	}
	ownLoss, ownDistance := p.score(own)
	loss, distance := p.score(other)
	if loss >= ownLoss || distance > maxErrorGrowth*max(ownDistance, tolerance) {
		return
	}
	for _, i := range own[1 : len(own)-1] {
		p.remove(i)
	}
	last := other[len(other)-1]
	for k := 1; other[k] != last; k++ {
		p.restore(other[k], other[k-1], last)
	}
}

// score returns the loss in all pixel columns, and the largest error, of a line through some vertices.
func (d *drawing) score(line []int32) (loss int, distance float64) {
	ink := make([]measure.Ink, len(d.original))
	for k := 1; k < len(line); k++ {
		measure.DrawLine(ink, d.vertices[line[k-1]].pixel, d.vertices[line[k]].pixel)
		_, off := d.farthest(line[k-1], line[k])
		distance = max(distance, off)
	}
	for x := range ink {
		loss += d.loss(x, ink[x])
	}
	return loss, distance
}

// minmaxLine returns the vertices that are protected, or the extremes of half a stretch.
func (f *frame) minmaxLine(points []candidate, protected protection) []int32 {
	extremes := protection{has: make([]bool, len(points))}
	f.addExtremes(&extremes, points, 2*f.stretches)
	var line []int32
	vertex := int32(0)
	for i, point := range points {
		if !isFinite(point) {
			continue
		}
		if protected.has[i] || extremes.has[i] {
			line = append(line, vertex)
		}
		vertex++
	}
	return line
}
