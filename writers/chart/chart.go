package chart

import (
	"math"

	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// Chart is panels, one above the other, on one time axis. It must have at least one.
// Drawing only reads it, so its slices stay the caller's, and it may be drawn concurrently.
type Chart struct {
	Axis   timestamp.Axis
	Span   table.Range
	Series []string // for the legend; none if there is just one line
	Panels []Panel
	// Overlay draws the first of each two series pale, beneath the second.
	Overlay bool
}

// Panel is one value column.
type Panel struct {
	Title string
	Lines [][]Point // by series
}

// Point is a point of a line. One that is not finite breaks the line.
type Point struct {
	Time  int64
	Value float64
}

// label makes a user's text safe to show, and short enough.
func label(text string, longest int) string {
	text = fault.Printable(text)
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:max(longest-3, 1)]) + "..."
	}
	return text
}

// heading returns the title, cut to so many characters, with a remark if there is nothing to draw.
func (p *Panel) heading(longest int) string {
	if p.scale().empty {
		return label(p.Title, longest) + " (no finite value)"
	}
	return label(p.Title, longest)
}

// x returns how far along the time axis a time lies, from 0 to 1.
func (c *Chart) x(t int64) float64 {
	if c.Span.Last <= c.Span.From {
		return 0.5
	}
	// The difference of two times may overflow an int64, but not a uint64.
	return float64(uint64(t-c.Span.From)) / float64(uint64(c.Span.Last-c.Span.From))
}

// scale maps a panel's values to heights from 0 to 1. It halves values before subtracting them, so that no range overflows.
type scale struct {
	low, high float64
	empty     bool // there is no finite value
}

func (p *Panel) scale() scale {
	s := scale{low: math.Inf(1), high: math.Inf(-1)}
	for _, line := range p.Lines {
		for _, point := range line {
			if number.IsFinite(point.Value) {
				s.low = min(s.low, point.Value)
				s.high = max(s.high, point.Value)
			}
		}
	}
	s.empty = s.low > s.high
	return s
}

// y returns the height of a value. A constant line lies in the middle.
func (s scale) y(v float64) float64 {
	if s.high/2 <= s.low/2 {
		return 0.5
	}
	return (v/2 - s.low/2) / (s.high/2 - s.low/2)
}

// position is a place within a panel, from 0 to 1 both ways.
type position struct{ x, y float64 }

// strokes cuts a line at its breaks, and visits each piece. A stroke is valid only during its visit.
func (c *Chart) strokes(line []Point, s scale, visit func(stroke []position)) {
	var stroke []position
	for _, point := range line {
		if number.IsFinite(point.Value) {
			stroke = append(stroke, position{x: c.x(point.Time), y: s.y(point.Value)})
		} else if len(stroke) > 0 {
			visit(stroke)
			stroke = stroke[:0]
		}
	}
	if len(stroke) > 0 {
		visit(stroke)
	}
}
