package measure

import (
	"math"

	"tsthin/internal/number"
)

// ink is the pixels that a line inks in one column, which are always one stretch.
type ink struct{ from, to int }

func (k *ink) add(y int) {
	if k.from == k.to {
		k.from, k.to = y, y+1
	}
	k.from, k.to = min(k.from, y), max(k.to, y+1)
}

// raster draws envelopes as lines one pixel wide.
type raster struct {
	height    int
	low, high float64
}

func (r raster) row(v float64) int {
	switch {
	case v > r.high:
		return r.height - 1
	case v < r.low:
		return 0
	case r.low == r.high:
		return r.height / 2
	}
	return min(int((v/2-r.low/2)/(r.high/2-r.low/2)*float64(r.height)), r.height-1)
}

func (r raster) draw(e *Envelope, width int) []ink {
	columns := make([]ink, width)
	for i, c := range e.Columns {
		if !math.IsNaN(c.Low.Value) {
			columns[c.X].add(r.row(c.Low.Value))
			columns[c.X].add(r.row(c.High.Value))
		}
		if i == 0 {
			continue
		}
		if before := e.Columns[i-1]; !math.IsNaN(before.Last.Value) && !math.IsNaN(c.First.Value) {
			bresenham(columns, before.X, r.row(before.Last.Value), c.X, r.row(c.First.Value))
		}
	}
	return columns
}

func bresenham(columns []ink, x, y, toX, toY int) {
	across, up, direction := toX-x, toY-y, 1
	if up < 0 {
		up, direction = -up, -1
	}
	for balance := across - up; ; {
		if columns[x].add(y); x == toX && y == toY {
			return
		}
		twice := 2 * balance
		if twice >= -up {
			balance, x = balance-up, x+1
		}
		if twice <= across {
			balance, y = balance+across, y+direction
		}
	}
}

// ComparePixels draws both on the original's range of values, and counts the pixels that one inks and those that either does.
func ComparePixels(original, reduced *Envelope, width, height int) (differing, inked int64) {
	r := raster{height, math.Inf(1), math.Inf(-1)}
	for _, c := range original.Columns {
		for _, s := range [...]Sample{c.First, c.Low, c.High, c.Last} {
			if number.IsFinite(s.Value) {
				r.low, r.high = min(r.low, s.Value), max(r.high, s.Value)
			}
		}
	}
	theirs := r.draw(reduced, width)
	for x, a := range r.draw(original, width) {
		b := theirs[x]
		both, each := max(0, min(a.to, b.to)-max(a.from, b.from)), a.to-a.from+b.to-b.from
		differing, inked = differing+int64(each-2*both), inked+int64(each-both)
	}
	return differing, inked
}
