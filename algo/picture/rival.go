package picture

import "tsthin/algo/measure"

// replaceLineIfBetter replaces the current line with another, if the other has less loss and not much more error.
// The other line is a list of vertices, which must include all protected ones.
//
// The other line is that of minmax. On a smooth curve with about one point for each pixel column, minmax keeps pairs of points
// on both sides of the border between two pixel columns. Removing one vertex at a time does not find those pairs.
func (p *pruner) replaceLineIfBetter(other []int32, tolerance float64) {
	const maxErrorGrowth = 1.25
	current := []int32{0}
	for _, to := range p.segments {
		current = append(current, to)
	}
	currentLoss, currentDistance := p.score(current)
	loss, distance := p.score(other)
	if loss >= currentLoss || distance > maxErrorGrowth*max(currentDistance, tolerance) {
		return
	}
	for _, i := range current[1 : len(current)-1] {
		p.remove(i)
	}
	last := other[len(other)-1]
	for k := 1; other[k] != last; k++ {
		p.restore(other[k], other[k-1], last)
	}
}

// score returns the loss and the error of a line through the given vertices.
func (d *drawing) score(line []int32) (loss int, distance float64) {
	ink := make([]measure.Ink, len(d.originalInk))
	for k := 1; k < len(line); k++ {
		measure.DrawLine(ink, d.vertices[line[k-1]].pixel, d.vertices[line[k]].pixel)
		_, segmentDistance := d.farthest(line[k-1], line[k])
		distance = max(distance, segmentDistance)
	}
	for x := range ink {
		loss += d.loss(x, ink[x])
	}
	return loss, distance
}

// minmaxLine returns the protected vertices, together with the lowest and highest vertex in each half of each stretch.
func (f *frame) minmaxLine(points []candidate, protected protection) []int32 {
	extremes := protection{isProtected: make([]bool, len(points))}
	f.addExtremes(&extremes, points, 2*f.stretches)
	var line []int32
	vertex := int32(0)
	for i, point := range points {
		if !isFinite(point) {
			continue
		}
		if protected.isProtected[i] || extremes.isProtected[i] {
			line = append(line, vertex)
		}
		vertex++
	}
	return line
}
