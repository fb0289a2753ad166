package chart

import (
	"strings"

	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// Chart is panels, one above the other, on one time axis. It must have at least one.
// Drawing only reads it, so its slices stay the caller's, and it may be drawn concurrently.
type Chart struct {
	Title     string // optional
	Axis      timestamp.Axis
	TimeLabel string // stands below a time axis of plain numbers; optional
	Span      table.Range
	Series    []string // for the legend; none if there is just one line
	Panels    []Panel
	// Overlay says that the series come in pairs. The first of each pair is the original, and is drawn pale beneath the second.
	Overlay bool
	// Log gives the panels a logarithmic scale. The finite values of their lines must then be above zero.
	Log bool
}

// Panel is lines on one scale.
type Panel struct {
	Title string
	Lines [][]Point // by series
	// NotPositive has, by series, the times of the values that a log scale cannot show. They are marked below the scale.
	NotPositive [][]int64
}

// Point is a point of a line. One that is not finite breaks the line.
type Point struct {
	Time  int64
	Value float64
}

// notInXML escapes the two characters that an SVG must not hold, apart from the control codes.
var notInXML = strings.NewReplacer("\ufffe", `\ufffe`, "\uffff", `\uffff`)

// displayText makes a user's text safe to show, and cuts it to maxRunes characters.
func displayText(text string, maxRunes int) string {
	text = notInXML.Replace(fault.Printable(text))
	if runes := []rune(text); len(runes) > maxRunes {
		return string(runes[:max(maxRunes-3, 1)]) + "..."
	}
	return text
}

// heading returns a panel's title, cut to maxRunes characters, with a remark on its scale if it needs one.
func (c *Chart) heading(panel *Panel, maxRunes int) string {
	remark := ""
	switch s := c.scaleOf(panel); {
	case s.empty && s.hasMarksBelow():
		remark = " (no value above 0)"
	case s.empty:
		remark = " (no finite value)"
	case s.log && panel.Title == "":
		remark = "log scale"
	case s.log:
		remark = ", log scale"
	}
	return strings.TrimSpace(displayText(panel.Title, maxRunes) + remark)
}

// x returns how far along the time axis a time lies, from 0 to 1.
func (c *Chart) x(t int64) float64 {
	if c.Span.Last <= c.Span.From {
		return 0.5
	}
	// The difference of two times may overflow an int64, but not a uint64.
	return float64(uint64(t-c.Span.From)) / float64(uint64(c.Span.Last-c.Span.From))
}

// position is a place within a panel, from 0 to 1 both ways.
type position struct{ x, y float64 }

// strokes visits the strokes of a series: the pieces of its line between the points that are not finite.
// Each mark for a NotPositive value is a stroke of one point. A stroke is valid only during its visit.
func (c *Chart) strokes(panel *Panel, series int, s scale, visit func(stroke []position)) {
	if panel.NotPositive != nil {
		for _, time := range panel.NotPositive[series] {
			visit([]position{{x: c.x(time), y: 0}})
		}
	}
	var stroke []position
	for _, point := range panel.Lines[series] {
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
