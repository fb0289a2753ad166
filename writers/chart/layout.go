package chart

import (
	"fmt"
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

func rgb(r, g, b uint8) color.RGBA { return color.RGBA{R: r, G: g, B: b, A: 255} }

var (
	// palette is Tableau's ten colours, which stay distinct in thin lines.
	palette = []color.RGBA{
		rgb(31, 119, 180), rgb(255, 127, 14), rgb(44, 160, 44), rgb(214, 39, 40), rgb(148, 103, 189),
		rgb(140, 86, 75), rgb(227, 119, 194), rgb(127, 127, 127), rgb(188, 189, 34), rgb(23, 190, 207),
	}
	inkColour  = rgb(60, 60, 60)
	gridColour = rgb(232, 232, 232)
	paleColour = rgb(190, 196, 204)
)

// Sizes in pixels.
const (
	labelSize        = 11
	titleSize        = 13
	chartTitleSize   = 17
	legendLineHeight = 18
	timeTickWidth    = 80 // the room that each tick of the time axis needs
	valueTickHeight  = 28 // the room that each tick of a value axis needs
)

// isPale is true for the originals of an overlay, and for a series that would share its colour with one in the legend.
func (c *Chart) isPale(series int) bool {
	if c.Overlay {
		return series%2 == 0
	}
	return series >= len(palette)
}

func (c *Chart) colour(series int) color.RGBA {
	const red = 3 // stands out best against the pale lines
	switch {
	case c.isPale(series):
		return paleColour
	case !c.Overlay:
		return palette[series]
	}
	return palette[(red+series/2)%len(palette)]
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func textStyle(size vg.Length) text.Style {
	return text.Style{Color: inkColour, Font: sans(size), Handler: plot.DefaultTextHandler}
}

func topCentred(size vg.Length) text.Style {
	style := textStyle(size)
	style.XAlign = draw.XCenter
	style.YAlign = draw.YTop
	return style
}

// fitText shortens a name until it is no wider than room.
func fitText(name string, style text.Style, room vg.Length) string {
	maxRunes := 400
	for maxRunes > 4 && style.Width(displayText(name, maxRunes)) > room {
		maxRunes--
	}
	return displayText(name, maxRunes)
}

// strokeFunc draws one unbroken piece of a line. It must not keep the points.
type strokeFunc func(area *draw.Canvas, stroke []vg.Point, colour color.RGBA)

// layOut draws the whole page: the title, the legend at the bottom, and the panels between them with their axes aligned.
func (c *Chart) layOut(page draw.Canvas, drawStroke strokeFunc) {
	corners := []vg.Point{page.Min, {X: page.Max.X, Y: page.Min.Y}, page.Max, {X: page.Min.X, Y: page.Max.Y}}
	page.FillPolygon(color.White, corners)
	page = draw.Crop(page, 8, -24, 6, -6)
	if c.Title != "" {
		style := topCentred(chartTitleSize)
		page.FillText(style, vg.Point{X: page.Center().X, Y: page.Max.Y}, fitText(c.Title, style, page.Size().X))
		page = draw.Crop(page, 0, 0, 0, -chartTitleSize-8)
	}
	page = draw.Crop(page, 0, 0, c.drawLegend(page), 0)
	plots := make([][]*plot.Plot, len(c.Panels))
	for i := range c.Panels {
		isLowest := i == len(c.Panels)-1
		plots[i] = []*plot.Plot{c.newPlot(&c.Panels[i], page, isLowest, drawStroke)}
	}
	areas := plot.Align(plots, draw.Tiles{Rows: len(plots), Cols: 1, PadY: 4}, page)
	for i, row := range areas {
		plots[i][0].Draw(row[0])
	}
}

// drawLegend names as many series as have a colour of their own and fit on a few lines. It returns the height that it took.
func (c *Chart) drawLegend(page draw.Canvas) vg.Length {
	const (
		indent      = 40
		swatch      = 19 // the sample of a series' colour, with the gap before its name
		spacing     = 17
		roomForRest = 70 // for "and 12 more"
	)
	style := textStyle(labelSize)
	maxLines := max(int(page.Size().Y)/6/legendLineHeight, 1)
	var starts []vg.Point       // from the legend's top left, downwards
	next := vg.Point{X: indent} // where the next entry starts
	for _, name := range c.Series[:min(len(c.Series), len(palette))] {
		width := swatch + style.Width(displayText(name, 40))
		if len(starts) > 0 && next.X+width+roomForRest > page.Size().X {
			if int(next.Y)/legendLineHeight+1 == maxLines {
				break
			}
			next = vg.Point{X: indent, Y: next.Y + legendLineHeight}
		}
		starts = append(starts, next)
		next.X += width + spacing
	}
	if len(starts) == 0 {
		return 0
	}
	onPage := func(p vg.Point) vg.Point { return page.Min.Add(vg.Point{X: p.X, Y: next.Y - p.Y + 2}) }
	for i, start := range starts {
		p := onPage(start)
		page.StrokeLine2(draw.LineStyle{Color: c.colour(i), Width: 3}, p.X, p.Y+6, p.X+14, p.Y+6)
		page.FillText(style, vg.Point{X: p.X + swatch, Y: p.Y}, displayText(c.Series[i], 40))
	}
	if rest := len(c.Series) - len(starts); rest > 0 {
		page.FillText(style, onPage(next), fmt.Sprintf("and %d more", rest))
	}
	return next.Y + legendLineHeight + 2
}

// newPlot sets up one panel. Only the lowest has labels on its time axis.
// Both axes run from 0 to 1, which keeps nanoseconds and huge values away from the library's arithmetic.
func (c *Chart) newPlot(panel *Panel, page draw.Canvas, isLowest bool, drawStroke strokeFunc) *plot.Plot {
	plotter := &panelPlotter{chart: c, panel: panel, scale: c.scaleOf(panel), drawStroke: drawStroke}
	plotter.timeTicks = c.timeTicks(int(page.Size().X) / timeTickWidth)
	plotter.valueTicks = plotter.scale.ticks(min(int(page.Size().Y)/len(c.Panels)/valueTickHeight, 10))

	p := plot.New()
	p.BackgroundColor = nil
	p.Title.Text = c.heading(panel, 100)
	p.Title.Padding = 2
	p.Title.TextStyle = topCentred(titleSize)

	styleAxis(&p.X, plotter.timeTicks, isLowest)
	p.X.Min, p.X.Max = 0, 1
	if isLowest {
		p.X.Label.Text = c.caption()
		p.X.Label.Padding = 3
	}
	styleAxis(&p.Y, plotter.valueTicks, true)
	p.Y.Min, p.Y.Max = -0.03, 1.03 // The extremes stay clear of the frame.
	p.Add(plotter)
	return p
}

func styleAxis(axis *plot.Axis, ticks []tick, labelled bool) {
	var marks plot.ConstantTicks
	for _, t := range ticks {
		mark := plot.Tick{Value: t.position}
		if labelled {
			mark.Label = t.text
		}
		marks = append(marks, mark)
	}
	axis.Color = inkColour
	axis.Padding = 0
	axis.Label.TextStyle.Color = inkColour
	axis.Label.TextStyle.Font = sans(labelSize)
	axis.Tick.Marker = marks
	axis.Tick.Color = inkColour
	axis.Tick.Length = 4
	axis.Tick.Label.Color = inkColour
	axis.Tick.Label.Font = sans(labelSize)
}

// panelPlotter is the plot.Plotter of a panel's grid and lines.
type panelPlotter struct {
	chart      *Chart
	panel      *Panel
	scale      scale
	timeTicks  []tick
	valueTicks []tick
	drawStroke strokeFunc
}

func (p *panelPlotter) Plot(area draw.Canvas, axes *plot.Plot) {
	x, y := axes.Transforms(&area)
	grid := draw.LineStyle{Color: gridColour, Width: 1}
	for _, t := range p.timeTicks {
		area.StrokeLine2(grid, x(t.position), area.Min.Y, x(t.position), area.Max.Y)
	}
	for _, t := range p.valueTicks {
		area.StrokeLine2(grid, area.Min.X, y(t.position), area.Max.X, y(t.position))
	}
	origin := vg.Point{X: x(0), Y: y(0)}
	size := vg.Point{X: x(1), Y: y(1)}.Sub(origin)
	var points []vg.Point
	// All pale lines come first, so that none covers a coloured one.
	for _, pale := range []bool{true, false} {
		for series := range p.panel.Lines {
			if p.chart.isPale(series) != pale {
				continue
			}
			p.chart.strokes(p.panel, series, p.scale, func(stroke []position) {
				points = points[:0]
				for _, point := range stroke {
					points = append(points, vg.Point{
						X: origin.X + size.X*vg.Length(point.x),
						Y: origin.Y + size.Y*vg.Length(point.y),
					})
				}
				p.drawStroke(&area, points, p.chart.colour(series))
			})
		}
	}
}
