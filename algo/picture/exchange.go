package picture

import (
	"cmp"
	"slices"
)

// split is a removed vertex that could come back between two neighbours.
type split struct {
	from, via, to int32
	gain          int     // how many fewer pixels would be wrong
	distance      float64 // the error of the segment that it would split, or the tolerance if that is more
}

// exchange brings back some vertices where the line is worst, and then removes as many where that harms least.
// Removing vertices one at a time leaves too many in some bends and too few in others, and shifting cannot mend that.
func (p *pruner) exchange(keepCount int, tolerance float64) {
	const verticesPerExchange = 8 // Exchanging more than one vertex in eight gains nothing.
	splits := make([]split, 0, p.count)
	for from, to := range p.segments {
		if to > from+1 && to-from <= p.maxSegmentLength {
			via, distance := p.farthest(from, to)
			gain := p.gainVia(from, via, to)
			splits = append(splits, split{from: from, via: via, to: to, gain: gain, distance: max(distance, tolerance)})
		}
	}
	slices.SortFunc(splits, func(a, b split) int {
		return cmp.Or(cmp.Compare(b.distance, a.distance), cmp.Compare(b.gain, a.gain), cmp.Compare(a.from, b.from))
	})
	for _, s := range splits[:min(keepCount/verticesPerExchange, len(splits))] {
		p.restore(s.via, s.from, s.to)
	}
	p.removeAllBut(keepCount, tolerance)
}
