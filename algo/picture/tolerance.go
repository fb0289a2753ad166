package picture

import "math"

// toleranceFactor is how much error is accepted for the sake of better pixels, over what splitting the line reaches.
// It grows with the points for each pixel column. With few, more error is plain to see, and buys hardly any pixels.
func toleranceFactor(keep, width int) float64 {
	const most, pointsPerColumnAtMost = 1.6, 1.5
	share := min(float64(keep)/float64(width)/pointsPerColumnAtMost, 1)
	// The conversion keeps the compiler from fusing the product into the sum.
	return 1 + float64((most-1)*share)
}

// tolerance returns the error that removing a vertex may leave, if so many are to be kept.
// It starts from the protected ones, and splits the line where it errs most, as Douglas and Peucker do.
func (p *pruner) tolerance(keep int) float64 {
	p.queue.reset(len(p.vertices))
	ends := make([]int32, len(p.vertices)) // for the first vertex of each segment: its last
	// A segment is queued under its first vertex, the greatest error first.
	addSegment := func(from, to int32) {
		if to > from+1 {
			_, distance := p.farthest(from, to)
			ends[from] = to
			p.queue.push(from, ^math.Float64bits(distance))
		}
	}
	chosen := 1
	from := int32(0)
	for to := int32(1); int(to) < len(p.vertices); to++ {
		if p.vertices[to].isProtected {
			addSegment(from, to)
			from = to
			chosen++
		}
	}
	for ; chosen < keep; chosen++ {
		from := p.queue.first().vertex
		to := ends[from]
		p.queue.dropFirst()
		middle := p.splitAt(from, to)
		addSegment(from, middle)
		addSegment(middle, to)
	}
	return toleranceFactor(keep, len(p.original)) * math.Float64frombits(^p.queue.first().rank)
}

// splitAt halves a very long segment, since splitting next to an end again and again would take quadratic time.
func (p *pruner) splitAt(from, to int32) int32 {
	const longest = 1024
	if to-from > longest {
		return (from + to) / 2
	}
	index, _ := p.farthest(from, to)
	return index
}
