package picture

import (
	"math"
	"sync"
)

// pruner chooses among the candidates of one column.
type pruner struct {
	drawing
	queue      queue
	maxSpanned int32 // a segment over more vertices than this is a last resort, and is not measured
}

// sparePruners saves making the buffers anew for each of many series.
var sparePruners sync.Pool

// prunerBytesPerPoint is the memory that a pruner needs for each candidate, rounded up.
const prunerBytesPerPoint = 112

// prune takes more points than the frame allows, and returns those that stay, in the same slice.
func (f *frame) prune(points []candidate) []candidate {
	protected := f.protect(points)
	p, ok := sparePruners.Get().(*pruner)
	if !ok {
		p = new(pruner)
	}
	defer sparePruners.Put(p)
	p.draw(f, points, protected.has)
	keep := f.points
	for i, point := range points {
		if protected.has[i] && !isFinite(point) {
			keep--
		}
	}
	if len(p.vertices) > keep {
		tolerance := p.tolerance(keep)
		p.removeAllBut(keep, tolerance)
		p.shiftAll(tolerance)
		p.tryLine(f.minmaxLine(points, protected), tolerance)
		p.exchange(keep, tolerance)
		p.shiftAll(tolerance)
	}
	kept := points[:0]
	vertices := p.vertices
	for i, point := range points {
		stays := protected.has[i]
		if isFinite(point) {
			stays = !vertices[0].isRemoved
			vertices = vertices[1:]
		}
		if stays {
			kept = append(kept, point)
		}
	}
	return kept
}

// removeAllBut removes the vertex of the lowest rank until so many are left.
func (p *pruner) removeAllBut(keep int, tolerance float64) {
	// Measuring one segment again and again as it grows would take quadratic time. Few points are lost to this bound.
	const leastBound, timesTheMean = 512, 32
	p.maxSpanned = int32(min(max(leastBound, timesTheMean*len(p.vertices)/keep), len(p.vertices)))
	p.queue.reset(len(p.vertices))
	for i := range p.segments {
		if !p.vertices[i].isProtected {
			p.queue.push(i, p.rank(i, tolerance))
		}
	}
	for p.count > keep {
		first := p.queue.first()
		// A removal also changes the loss of other vertices in its pixel columns. They are ranked anew only when they are due.
		if rank := p.rank(first.vertex, tolerance); rank > first.rank {
			p.queue.update(first.vertex, rank)
			continue
		}
		p.queue.dropFirst()
		p.remove(first.vertex)
		removed := &p.vertices[first.vertex]
		for _, neighbour := range [...]int32{removed.previous, removed.next} {
			if !p.vertices[neighbour].isProtected {
				p.queue.update(neighbour, p.rank(neighbour, tolerance))
			}
		}
	}
}

// The fields of a rank, from its highest bits down: the added loss, the error, and the length of the new segment.
// The length makes a straight line thin out evenly.
const (
	lossShift  = 40
	errorShift = 12
	longest    = 1<<errorShift - 1
	errorUnits = 1 << 27 // in the picture's height
	noLoss     = 1 << 23 // so that a negative loss fits too
	// intolerable takes the place of the loss where the error is beyond the tolerance.
	intolerable = 2*noLoss - 2
	lastResort  = (intolerable + 1) << lossShift
)

// rank tells how much it would harm to remove a vertex.
func (p *pruner) rank(i int32, tolerance float64) uint64 {
	v := &p.vertices[i]
	if spanned := v.next - v.previous; spanned > p.maxSpanned {
		return lastResort | uint64(spanned)
	}
	_, distance := p.farthest(v.previous, v.next)
	loss := intolerable
	if distance <= tolerance {
		loss = min(max(noLoss+p.addedLoss(i), 0), intolerable)
	}
	length := min(v.next-v.previous, longest)
	return uint64(loss)<<lossShift | uint64(math.Ceil(distance*errorUnits))<<errorShift | uint64(length)
}
