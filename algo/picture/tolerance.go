package picture

import "math"

// toleranceFactor is the tolerance as a multiple of the error that splitting the line reaches. The extra error buys less loss.
// The factor grows with the points for each pixel column.
// With few points, more error is plain to see, and saves hardly any loss.
func toleranceFactor(keepCount, width int) float64 {
	const maxFactor, pointsPerPixelAtMax = 1.6, 1.5
	share := min(float64(keepCount)/float64(width)/pointsPerPixelAtMax, 1)
	// The conversion keeps the compiler from fusing the product into the sum.
	return 1 + float64((maxFactor-1)*share)
}

// tolerance returns the error that removing a vertex may leave, if keepCount vertices are to be kept.
// It starts with the line through the protected vertices. As in the Douglas-Peucker algorithm, it splits the segment with the
// greatest error, until the line has keepCount vertices. The tolerance is a multiple of the error that is left.
func (p *pruner) tolerance(keepCount int) float64 {
	p.queue.reset(len(p.vertices))
	segmentEnds := make([]int32, len(p.vertices)) // maps the first vertex of each segment to its last
	// A segment is queued under its first vertex.
	// Its rank is the complement of its error's bits, so the greatest error is first.
	addSegment := func(from, to int32) {
		if to > from+1 {
			_, distance := p.farthest(from, to)
			segmentEnds[from] = to
			p.queue.push(from, ^math.Float64bits(distance))
		}
	}
	chosenCount := 1
	from := int32(0)
	for to := int32(1); int(to) < len(p.vertices); to++ {
		if p.vertices[to].isProtected {
			addSegment(from, to)
			from = to
			chosenCount++
		}
	}
	for ; chosenCount < keepCount; chosenCount++ {
		from := p.queue.first().vertex
		to := segmentEnds[from]
		p.queue.dropFirst()
		middle := p.splitAt(from, to)
		addSegment(from, middle)
		addSegment(middle, to)
	}
	return toleranceFactor(keepCount, len(p.originalInk)) * math.Float64frombits(^p.queue.first().rank)
}

// splitAt returns the vertex at which to split a segment, which is normally the farthest.
// A very long segment is halved instead, since splitting next to an end again and again would take quadratic time.
func (p *pruner) splitAt(from, to int32) int32 {
	const maxLength = 1024
	if to-from > maxLength {
		return (from + to) / 2
	}
	index, _ := p.farthest(from, to)
	return index
}
