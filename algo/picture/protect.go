package picture

import (
	"cmp"
	"slices"

	"tsthin/internal/number"
)

// protection tells which of a column's candidates must be kept.
type protection struct {
	isProtected []bool
	count       int
}

func (p *protection) add(indexes ...int) {
	for _, i := range indexes {
		if !p.isProtected[i] {
			p.isProtected[i] = true
			p.count++
		}
	}
}

func isFinite(point candidate) bool { return number.IsFinite(point.value.Float) }

// protect chooses the points that must be kept: at most maxPoints, including the first and the last finite point.
func (f *frame) protect(points []candidate) protection {
	protected := protection{isProtected: make([]bool, len(points))}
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

// addExtremes cuts the span into the given number of equal stretches, and protects the lowest and highest point of each.
func (f *frame) addExtremes(protected *protection, points []candidate, stretches int) {
	for from := 0; from < len(points); {
		lastTimeInStretch := f.lastTimeInWindow(stretches, points[from].time)
		to := from + 1
		for to < len(points) && points[to].time <= lastTimeInStretch {
			to++
		}
		low, high := extremesOf(points[from:to])
		protected.add(from+low, from+high)
		from = to
	}
}

// hole is consecutive NaNs or infinities between two finite points. A chart breaks its line there.
type hole struct {
	before, after     int  // the indexes of the two finite points
	hasProtectedPoint bool // one of its NaNs or infinities is protected already
	width             int  // in pixels
}

// protectHoles protects the finite points around holes and one point inside each, so that the holes keep their true width.
// It spends up to half of what is left of maxPoints, or enough for one hole if that is more.
//
// Holes that have a protected point come first, since the chart would otherwise show no line as far as the nearest kept points.
// Among the others, wider holes come first.
func (f *frame) protectHoles(points []candidate, protected *protection) {
	const pointsPerHole = 3
	holes := f.visibleHoles(points, protected)
	slices.SortStableFunc(holes, func(a, b hole) int {
		switch {
		case a.hasProtectedPoint == b.hasProtectedPoint:
			return cmp.Compare(b.width, a.width)
		case a.hasProtectedPoint:
			return -1
		}
		return 1
	})
	maxProtected := min(f.maxPoints, protected.count+max((f.maxPoints-protected.count)/2, pointsPerHole))
	for _, h := range holes {
		if protected.count+pointsPerHole > maxProtected {
			return
		}
		protected.add(h.before, h.after)
		if !h.hasProtectedPoint {
			protected.add(h.before + 1)
		}
	}
}

// visibleHoles returns the holes that have a protected point, or that leave a whole pixel column empty.
func (f *frame) visibleHoles(points []candidate, protected *protection) []hole {
	var holes []hole
	before := none
	for i, point := range points {
		if !isFinite(point) {
			continue
		}
		if before != none && i > before+1 {
			h := hole{before: before, after: i, hasProtectedPoint: slices.Contains(protected.isProtected[before+1:i], true)}
			h.width = f.windowOf(f.width, point.time) - f.windowOf(f.width, points[before].time) - 1
			if h.hasProtectedPoint || h.width > 0 {
				holes = append(holes, h)
			}
		}
		before = i
	}
	return holes
}
