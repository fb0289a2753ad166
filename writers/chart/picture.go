package chart

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Tableau's palette of ten, which stays distinct in thin lines.
var palette = []color.RGBA{
	{31, 119, 180, 255}, {255, 127, 14, 255}, {44, 160, 44, 255}, {214, 39, 40, 255}, {148, 103, 189, 255},
	{140, 86, 75, 255}, {227, 119, 194, 255}, {127, 127, 127, 255}, {188, 189, 34, 255}, {23, 190, 207, 255},
}

var (
	inkColour  = color.RGBA{60, 60, 60, 255}
	gridColour = color.RGBA{232, 232, 232, 255}
)

func (c *Chart) colour(series int) color.RGBA {
	switch {
	case !c.Overlay:
		return palette[series%len(palette)]
	case series%2 == 0:
		return color.RGBA{190, 196, 204, 255}
	}
	return palette[(3+series/2)%len(palette)]
}

func style(size vg.Length) text.Style {
	return text.Style{Color: inkColour, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, Handler: plot.DefaultTextHandler}
}

// PNG draws the chart at a size in pixels.
func (c *Chart) PNG(width, height int) ([]byte, error) {
	const pointsPerInch = 72 // so that a point is a pixel
	canvas := vgimg.NewWith(vgimg.UseWH(vg.Length(width), vg.Length(height)), vgimg.UseDPI(pointsPerInch))
	pixels, _ := canvas.Image().(*image.RGBA)
	c.layOut(draw.New(canvas), func(_ *draw.Canvas, stroke []vg.Point, colour color.RGBA) { rasterize(pixels, stroke, colour) })
	var out bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, pixels)
	return out.Bytes(), err
}

// SVG is PNG's twin.
func (c *Chart) SVG(width, height int) ([]byte, error) {
	canvas := vgsvg.New(vg.Length(width), vg.Length(height))
	points := 0
	for _, panel := range c.Panels {
		for _, line := range panel.Lines {
			points += len(line)
		}
	}
	// Past this many points, a browser crawls; hundreds of lines are a blur at any rate.
	const mostPoints = 60_000
	c.layOut(draw.New(canvas), func(area *draw.Canvas, stroke []vg.Point, colour color.RGBA) {
		if len(stroke) == 1 {
			area.DrawGlyph(draw.GlyphStyle{Color: colour, Radius: 1.5, Shape: draw.CircleGlyph{}}, stroke[0])
			return
		}
		area.StrokeLines(draw.LineStyle{Color: colour, Width: 1}, coarsen(stroke, 2*(points/mostPoints)))
	})
	var out bytes.Buffer
	_, err := canvas.WriteTo(&out)
	sized := bytes.Replace(out.Bytes(), fmt.Appendf(nil, `width="%dpt" height="%dpt"`, width, height), fmt.Appendf(nil, `width="%d" height="%d"`, width, height), 1)
	// A mitred corner would overshoot each spike.
	return bytes.Replace(sized, []byte("<g "), []byte(`<g stroke-linejoin="round" `), 1), err
}

// coarsen keeps the two ends, and the lowest and highest of each so many points.
func coarsen(stroke []vg.Point, group int) []vg.Point {
	if group <= 2 {
		return stroke
	}
	kept := []vg.Point{stroke[0]}
	for from := 1; from < len(stroke)-1; from += group {
		low, high := from, from
		for i := from; i < min(from+group, len(stroke)-1); i++ {
			if stroke[i].Y < stroke[low].Y {
				low = i
			} else if stroke[i].Y > stroke[high].Y {
				high = i
			}
		}
		kept = append(kept, stroke[min(low, high)], stroke[max(low, high)])
	}
	return append(kept, stroke[len(stroke)-1])
}

type strokeFunc func(area *draw.Canvas, stroke []vg.Point, colour color.RGBA)

func (c *Chart) layOut(page draw.Canvas, stroke strokeFunc) {
	page.FillPolygon(color.White, []vg.Point{page.Min, {X: page.Max.X, Y: page.Min.Y}, page.Max, {X: page.Min.X, Y: page.Max.Y}})
	page = draw.Crop(page, 8, -24, 6, -6)
	if len(c.Series) > 0 {
		c.drawLegend(page)
		page = draw.Crop(page, 0, 0, 20, 0)
	}
	plots := make([][]*plot.Plot, len(c.Panels))
	for i := range c.Panels {
		plots[i] = []*plot.Plot{c.newPlot(&c.Panels[i], page, i == len(c.Panels)-1, stroke)}
	}
	for i, row := range plot.Align(plots, draw.Tiles{Rows: len(plots), Cols: 1, PadY: 4}, page) {
		plots[i][0].Draw(row[0])
	}
}

func (c *Chart) drawLegend(page draw.Canvas) {
	names, at := style(11), vg.Point{X: page.Min.X + 40, Y: page.Min.Y + 2}
	for i, name := range c.Series {
		name = label(name, 40)
		if i > 0 && (i >= len(palette) || at.X+names.Width(name)+90 > page.Max.X) {
			page.FillText(names, at, fmt.Sprintf("and %d more", len(c.Series)-i))
			return
		}
		page.StrokeLine2(draw.LineStyle{Color: c.colour(i), Width: 3}, at.X, at.Y+6, at.X+14, at.Y+6)
		page.FillText(names, vg.Point{X: at.X + 19, Y: at.Y}, name)
		at.X += names.Width(name) + 36
	}
}

func constantTicks(ticks []tick, labelled bool) (marks plot.ConstantTicks) {
	for _, t := range ticks {
		if marks = append(marks, plot.Tick{Value: t.at}); labelled {
			marks[len(marks)-1].Label = t.text
		}
	}
	return marks
}

// newPlot has both axes run from 0 to 1, which keeps nanoseconds and huge values away from the library's arithmetic.
func (c *Chart) newPlot(panel *Panel, page draw.Canvas, lowest bool, stroke strokeFunc) *plot.Plot {
	p, s := plot.New(), panel.scale()
	p.BackgroundColor = nil
	p.Title.Text, p.Title.TextStyle, p.Title.Padding = label(panel.Title, 100), style(13), 2
	if p.Title.TextStyle.XAlign, p.Title.TextStyle.YAlign = draw.XCenter, draw.YTop; s.empty {
		p.Title.Text += " (no finite value)"
	}
	times, values := c.timeTicks(int(page.Size().X)/80), s.ticks(min(int(page.Size().Y)/len(c.Panels)/28, 10))
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = 0, 1, -0.03, 1.03
	p.X.Tick.Marker, p.Y.Tick.Marker = constantTicks(times, lowest), constantTicks(values, true)
	if lowest {
		p.X.Label.Text = c.caption()
	}
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Tick.Label.Font, axis.Label.TextStyle.Font, axis.Padding, axis.Tick.Length = style(11).Font, style(11).Font, 0, 4
		axis.Color, axis.Tick.Color, axis.Tick.Label.Color, axis.Label.TextStyle.Color = inkColour, inkColour, inkColour, inkColour
	}
	p.Add(&lines{c, panel, s, times, values, stroke})
	return p
}

// lines is the plot.Plotter of a panel's grid and lines.
type lines struct {
	chart         *Chart
	panel         *Panel
	scale         scale
	times, values []tick
	stroke        strokeFunc
}

func (l *lines) Plot(area draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&area)
	grid := draw.LineStyle{Color: gridColour, Width: 1}
	for _, t := range l.times {
		area.StrokeLine2(grid, x(t.at), area.Min.Y, x(t.at), area.Max.Y)
	}
	for _, t := range l.values {
		area.StrokeLine2(grid, area.Min.X, y(t.at), area.Max.X, y(t.at))
	}
	left, width, bottom, height := x(0), x(1)-x(0), y(0), y(1)-y(0)
	var points []vg.Point
	drawSeries := func(first, step int) {
		for series := first; series < len(l.panel.Lines); series += step {
			l.chart.strokes(l.panel.Lines[series], l.scale, func(stroke []spot) {
				points = points[:0]
				for _, s := range stroke {
					points = append(points, vg.Point{X: left + width*vg.Length(s.x), Y: bottom + height*vg.Length(s.y)})
				}
				l.stroke(&area, points, l.chart.colour(series))
			})
		}
	}
	if !l.chart.Overlay {
		drawSeries(0, 1)
		return
	}
	drawSeries(0, 2)
	drawSeries(1, 2)
}
