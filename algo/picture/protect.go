package picture

import (
	"cmp"
	"slices"

	"tsthin/internal/number"
)

// protection tells which of a column's candidates must be kept.
type protection struct {
	has   []bool
	count int
}

func (p *protection) add(indexes ...int) {
	for _, i := range indexes {
		if !p.has[i] {
			p.has[i] = true
			p.count++
		}
	}
}

func isFinite(point candidate) bool { return number.IsFinite(point.value.Float) }

// protect returns no more than the frame's points. The first and last finite point are among them.
func (f *frame) protect(points []candidate) protection {
	protected := protection{has: make([]bool, len(points))}
	protected.add(0, len(points)-1)
	f.addExtremes(&protected, points, f.stretches)
	if first := slices.IndexFunc(points, isFinite); first >= 0 {
		last := len(points) - 1
		for !isFinite(points[last]) {
			last--
		}
		protected.add(first, last)
		f.protectHoles(points, &protected)
	}
	return protected
}

// addExtremes adds the lowest and highest point in each of so many equal stretches of the span.
func (f *frame) addExtremes(protected *protection, points []candidate, stretches int) {
	for from := 0; from < len(points); {
		stretchLast := f.lastInColumn(stretches, points[from].time)
		to := from + 1
		for to < len(points) && points[to].time <= stretchLast {
			to++
		}
		low, high := extremesOf(points[from:to])
		protected.add(from+low, from+high)
		from = to
	}
}

// hole is a run of NaN or infinities between two finite points. A chart breaks its line there.
type hole struct {
	before, after int  // the indexes of those two
	isKept        bool // a point in it is protected
	width         int  // in pixels
}

// protectHoles keeps holes as wide as they are, with up to half of the points that are left. Those that are kept anyway
// come first, since they would swallow the line as far as the next kept points, and then the widest.
func (f *frame) protectHoles(points []candidate, protected *protection) {
	const pointsPerHole = 3
	holes := f.visibleHoles(points, protected)
	slices.SortStableFunc(holes, func(a, b hole) int {
		switch {
		case a.isKept == b.isKept:
			return cmp.Compare(b.width, a.width)
		case a.isKept:
			return -1
		}
		return 1
	})
	most := min(f.points, protected.count+max((f.points-protected.count)/2, pointsPerHole))
	for _, h := range holes {
		if protected.count+pointsPerHole > most {
			return
		}
		protected.add(h.before, h.after)
		if !h.isKept {
			protected.add(h.before + 1)
		}
	}
}

// visibleHoles returns those that are kept anyway, or leave a pixel column empty.
func (f *frame) visibleHoles(points []candidate, protected *protection) []hole {
	var holes []hole
	before := -1
	for i, point := range points {
		if !isFinite(point) {
			continue
		}
		if before >= 0 && i > before+1 {
			h := hole{before: before, after: i, isKept: slices.Contains(protected.has[before+1:i], true)}
			h.width = f.columnOf(f.width, point.time) - f.columnOf(f.width, points[before].time) - 1
			if h.isKept || h.width > 0 {
				holes = append(holes, h)
			}
		}
		before = i
	}
	return holes
}
