// Package chart draws lines that are already reduced: on a terminal, as PNG, or as SVG.
package chart

import (
	"math"

	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// Chart is panels, one above the other, on one time axis.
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
	if runes := []rune(fault.Printable(text)); len(runes) > longest {
		return string(runes[:max(longest-3, 1)]) + "..."
	}
	return fault.Printable(text)
}

// across returns how far along the time axis a time lies, from 0 to 1.
func (c *Chart) across(t int64) float64 {
	if c.Span.Last <= c.Span.From {
		return 0.5
	}
	return float64(uint64(t-c.Span.From)) / float64(uint64(c.Span.Last-c.Span.From))
}

// scale maps a panel's values to heights from 0 to 1. It works on halves, so that no range overflows.
type scale struct {
	low, high float64
	empty     bool
}

func (p *Panel) scale() scale {
	s := scale{low: math.Inf(1), high: math.Inf(-1)}
	for _, line := range p.Lines {
		for _, point := range line {
			if number.IsFinite(point.Value) {
				s.low, s.high = min(s.low, point.Value), max(s.high, point.Value)
			}
		}
	}
	s.empty = s.low > s.high
	return s
}

func (s scale) up(v float64) float64 {
	if s.high/2 <= s.low/2 {
		return 0.5
	}
	return (v/2 - s.low/2) / (s.high/2 - s.low/2)
}

// spot is a place within a panel, from 0 to 1 both ways.
type spot struct{ x, y float64 }

// strokes cuts a line at its breaks.
func (c *Chart) strokes(line []Point, s scale, visit func(stroke []spot)) {
	var stroke []spot
	for i, point := range line {
		if number.IsFinite(point.Value) {
			stroke = append(stroke, spot{c.across(point.Time), s.up(point.Value)})
		}
		if len(stroke) > 0 && (i == len(line)-1 || !number.IsFinite(point.Value)) {
			visit(stroke)
			stroke = stroke[:0]
		}
	}
}
