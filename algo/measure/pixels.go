package measure

import (
	"math"

	"tsthin/internal/number"
)

// ink is the pixels that a line inks in one pixel column. They always touch, so they are the rows from one up to another.
type ink struct{ from, to int }

func (k ink) size() int { return k.to - k.from }

func (k *ink) add(y int) {
	if k.size() == 0 {
		*k = ink{from: y, to: y + 1}
	}
	k.from = min(k.from, y)
	k.to = max(k.to, y+1)
}

// raster draws envelopes as lines one pixel wide.
type raster struct {
	width, height int
	low, high     float64 // the values at its lower and upper edge
}

// newRaster fits the finite values of an envelope.
func newRaster(e *Envelope, width, height int) raster {
	r := raster{width: width, height: height, low: math.Inf(1), high: math.Inf(-1)}
	for _, c := range e.columns {
		for _, point := range [...]Point{c.first, c.low, c.high, c.last} {
			if number.IsFinite(point.Value) {
				r.low = min(r.low, point.Value)
				r.high = max(r.high, point.Value)
			}
		}
	}
	return r
}

func (r raster) row(value float64) int {
	switch {
	case value > r.high:
		return r.height - 1
	case value < r.low:
		return 0
	case r.low == r.high:
		return r.height / 2
	}
	// The halves keep the differences from overflowing.
	share := (value/2 - r.low/2) / (r.high/2 - r.low/2)
	return min(int(share*float64(r.height)), r.height-1)
}

func (r raster) draw(e *Envelope) []ink {
	columns := make([]ink, r.width)
	for i, c := range e.columns {
		if c.hasExtremes() {
			columns[c.x].add(r.row(c.low.Value))
			columns[c.x].add(r.row(c.high.Value))
		}
		if i == 0 {
			continue
		}
		if before := e.columns[i-1]; !math.IsNaN(before.last.Value) && !math.IsNaN(c.first.Value) {
			bresenham(columns, before.x, r.row(before.last.Value), c.x, r.row(c.first.Value))
		}
	}
	return columns
}

// bresenham inks the line from one pixel to another that lies to its right.
func bresenham(columns []ink, x, y, toX, toY int) {
	across := toX - x
	up := toY - y
	direction := 1
	if up < 0 {
		up = -up
		direction = -1
	}
	balance := across - up
	columns[x].add(y)
	for x != toX || y != toY {
		twice := 2 * balance
		if twice >= -up {
			balance -= up
			x++
		}
		if twice <= across {
			balance += across
			y += direction
		}
		columns[x].add(y)
	}
}

// comparePixels draws both on the original's range of values.
// It counts the pixels that just one inks, and those that either does.
func comparePixels(original, reduced *Envelope, width, height int) (differing, inked int64) {
	r := newRaster(original, width, height)
	reducedInk := r.draw(reduced)
	for x, a := range r.draw(original) {
		b := reducedInk[x]
		both := max(0, min(a.to, b.to)-max(a.from, b.from))
		either := a.size() + b.size() - both
		differing += int64(either - both)
		inked += int64(either)
	}
	return differing, inked
}
