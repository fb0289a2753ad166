package picture

import (
	"math"
	"sync"
)

// pruner chooses among the candidates of one column.
type pruner struct {
	drawing
	queue queue
	// A segment's length is the difference of its ends' indexes.
	// A longer segment than this is a last resort, and is not measured.
	maxSegmentLength int32
}

// sparePruners saves making the buffers anew for each of many series.
var sparePruners sync.Pool

// prunerBytesPerPoint is the memory that a pruner needs for each candidate, rounded up.
const prunerBytesPerPoint = 112

// prune takes more than maxPoints points, and returns the points that stay, in the same slice.
func (f *frame) prune(points []candidate) []candidate {
	protected := f.protect(points)
	p, ok := sparePruners.Get().(*pruner)
	if !ok {
		p = new(pruner)
	}
	defer sparePruners.Put(p)
	p.draw(f, points, protected.isProtected)
	// keepCount is how many vertices may stay. A protected NaN or infinity is no vertex, but counts against maxPoints.
	keepCount := f.maxPoints
	for i, point := range points {
		if protected.isProtected[i] && !isFinite(point) {
			keepCount--
		}
	}
	if len(p.vertices) > keepCount {
		tolerance := p.tolerance(keepCount)
		p.removeAllBut(keepCount, tolerance)
		p.shiftAll(tolerance)
		p.replaceLineIfBetter(f.minmaxLine(points, protected), tolerance)
		p.exchange(keepCount, tolerance)
		p.shiftAll(tolerance)
	}
	return p.remainingPoints(points, protected)
}

// remainingPoints filters the points in place. A finite point stays if its vertex is left, and any other if it is protected.
func (d *drawing) remainingPoints(points []candidate, protected protection) []candidate {
	kept := points[:0]
	vertices := d.vertices
	for i, point := range points {
		stays := protected.isProtected[i]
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

// removeAllBut removes the vertex with the lowest rank, again and again, until keepCount vertices are left.
func (p *pruner) removeAllBut(keepCount int, tolerance float64) {
	// Measuring one segment again and again as it grows would take quadratic time, so the length of segments is limited.
	// The limit is far above their mean length, so it wastes few points.
	const minLimit, timesMeanLength = 512, 32
	p.maxSegmentLength = int32(min(max(minLimit, timesMeanLength*len(p.vertices)/keepCount), len(p.vertices)))
	p.queue.reset(len(p.vertices))
	for i := range p.segments {
		if !p.vertices[i].isProtected {
			p.queue.push(i, p.rank(i, tolerance))
		}
	}
	for p.count > keepCount {
		first := p.queue.first()
		// A removal also changes the loss of other vertices in its pixel columns, so a queued rank may be out of date.
		// Such a vertex is ranked anew only when it reaches the front of the queue.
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

// A rank packs three fields into an integer. From the highest bits down, they are the added loss, the error, and
// the length of the new segment. The length breaks ties, which makes a straight line thin out evenly.
const (
	lossShift       = 40
	errorShift      = 12
	maxRankedLength = 1<<errorShift - 1
	errorUnits      = 1 << 27 // how many units make an error of the chart's whole height
	zeroLoss        = 1 << 23 // is added to each loss, so that a negative loss fits too
	// intolerable takes the place of the loss where the error is beyond the tolerance.
	intolerable = 2*zeroLoss - 2
	lastResort  = (intolerable + 1) << lossShift // for a segment beyond maxSegmentLength
)

// rank tells how much harm it would do to remove a vertex. The lowest rank is removed first.
func (p *pruner) rank(i int32, tolerance float64) uint64 {
	v := &p.vertices[i]
	if spanned := v.next - v.previous; spanned > p.maxSegmentLength {
		return lastResort | uint64(spanned)
	}
	_, distance := p.farthest(v.previous, v.next)
	loss := intolerable
	if distance <= tolerance {
		loss = min(max(zeroLoss+p.addedLoss(i), 0), intolerable)
	}
	length := min(v.next-v.previous, maxRankedLength)
	return uint64(loss)<<lossShift | uint64(math.Ceil(distance*errorUnits))<<errorShift | uint64(length)
}
