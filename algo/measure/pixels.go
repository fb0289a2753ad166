package measure

import (
	"math"

	"tsthin/internal/number"
)

// Ink is the pixels that a line inks in one pixel column. They are always adjacent: the rows from From up to To.
// The zero Ink is empty.
type Ink struct{ From, To int }

// Dot returns the ink of a single pixel.
func Dot(y int) Ink { return Ink{From: y, To: y + 1} }

func (k Ink) size() int { return k.To - k.From }

// Join returns the smallest ink that covers both k and other. k may be empty, but other must not be.
func (k Ink) Join(other Ink) Ink {
	if k.size() == 0 {
		return other
	}
	return Ink{From: min(k.From, other.From), To: max(k.To, other.To)}
}

// Pixel is a place on a Raster.
type Pixel struct{ X, Y int }

// LineInk returns what Bresenham's line from one pixel to another inks in the column x, which lies from a.X to b.X.
func LineInk(a, b Pixel, x int) Ink {
	across := b.X - a.X
	rise := max(b.Y-a.Y, a.Y-b.Y)
	step := x - a.X
	// These count rows from a towards b.
	from := 0
	to := rise + 1
	if across > rise {
		from = (2*step*rise + across) / (2 * across)
		to = from + 1
	} else {
		if step > 0 {
			from = ((2*step-1)*rise + 2*across - 1) / (2 * across)
		}
		if step < across {
			to = ((2*step+1)*rise + 2*across - 1) / (2 * across)
		}
	}
	if b.Y < a.Y {
		return Ink{From: a.Y + 1 - to, To: a.Y + 1 - from}
	}
	return Ink{From: a.Y + from, To: a.Y + to}
}

// DrawLine inks the line from one pixel to another that does not lie to its left.
func DrawLine(columns []Ink, a, b Pixel) {
	for x := a.X; x <= b.X; x++ {
		columns[x] = columns[x].Join(LineInk(a, b, x))
	}
}

// Raster is the pixels on which series are drawn, as lines one pixel wide.
type Raster struct {
	Width, Height int
	Low, High     float64 // the values at its lower and upper edge
}

// fitRaster returns a raster that reaches from an envelope's least finite value to its greatest.
func fitRaster(e *Envelope, width, height int) Raster {
	r := Raster{Width: width, Height: height, Low: math.Inf(1), High: math.Inf(-1)}
	for _, c := range e.columns {
		for _, point := range [...]Point{c.first, c.low, c.high, c.last} {
			if number.IsFinite(point.Value) {
				r.Low = min(r.Low, point.Value)
				r.High = max(r.High, point.Value)
			}
		}
	}
	return r
}

// Share returns how far up a value lies, from 0 at the lower edge to 1 at the upper one.
func (r Raster) Share(value float64) float64 {
	switch {
	case value > r.High:
		return 1
	case value < r.Low:
		return 0
	case r.Low == r.High:
		return 0.5
	case number.IsFinite(r.High - r.Low):
		return (value - r.Low) / (r.High - r.Low)
	}
	// The halves keep the differences from overflowing.
	return (value/2 - r.Low/2) / (r.High/2 - r.Low/2)
}

// Row returns the row of pixels that a value lies in.
func (r Raster) Row(value float64) int {
	return min(int(r.Share(value)*float64(r.Height)), r.Height-1)
}

// draw returns the ink of an envelope in each pixel column: a vertical line between the column's extremes,
// and the line from the last point of each column to the first point of the next.
func (r Raster) draw(e *Envelope) []Ink {
	columns := make([]Ink, r.Width)
	for i, c := range e.columns {
		if c.hasExtremes() {
			DrawLine(columns, Pixel{X: c.x, Y: r.Row(c.low.Value)}, Pixel{X: c.x, Y: r.Row(c.high.Value)})
		}
		if i == 0 {
			continue
		}
		if before := e.columns[i-1]; !math.IsNaN(before.last.Value) && !math.IsNaN(c.first.Value) {
			DrawLine(columns, Pixel{X: before.x, Y: r.Row(before.last.Value)}, Pixel{X: c.x, Y: r.Row(c.first.Value)})
		}
	}
	return columns
}

// comparePixels draws both envelopes on the original's range of values.
// It counts the pixels that are inked in exactly one drawing, and those that are inked in at least one.
func comparePixels(original, reduced *Envelope, width, height int) (differing, inked int64) {
	r := fitRaster(original, width, height)
	reducedInk := r.draw(reduced)
	for x, a := range r.draw(original) {
		b := reducedInk[x]
		both := max(0, min(a.To, b.To)-max(a.From, b.From))
		either := a.size() + b.size() - both
		differing += int64(either - both)
		inked += int64(either)
	}
	return differing, inked
}
