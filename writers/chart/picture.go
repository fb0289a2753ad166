package chart

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// PNG draws the chart at a size in pixels.
func (c *Chart) PNG(width, height int) ([]byte, error) {
	const pointsPerInch = 72 // so that a point is a pixel
	canvas := vgimg.NewWith(vgimg.UseWH(vg.Length(width), vg.Length(height)), vgimg.UseDPI(pointsPerInch))
	pixels, _ := canvas.Image().(*image.RGBA)
	c.layOut(draw.New(canvas), func(_ *draw.Canvas, stroke []vg.Point, colour color.RGBA) {
		rasterize(pixels, stroke, colour)
	})
	var out bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	err := encoder.Encode(&out, pixels)
	return out.Bytes(), err
}

// SVG draws the same picture as PNG, in vectors.
func (c *Chart) SVG(width, height int) ([]byte, error) {
	// A browser is slow to draw more points than this, and so many are a blur anyway.
	const maxPoints = 60_000
	groupSize := 2 * (c.countPoints() / maxPoints) // coarsen keeps two points of each group.
	canvas := vgsvg.New(vg.Length(width), vg.Length(height))
	c.layOut(draw.New(canvas), func(area *draw.Canvas, stroke []vg.Point, colour color.RGBA) {
		if len(stroke) == 1 {
			area.DrawGlyph(draw.GlyphStyle{Color: colour, Radius: 1.5, Shape: draw.CircleGlyph{}}, stroke[0])
			return
		}
		area.StrokeLines(draw.LineStyle{Color: colour, Width: 1}, coarsen(stroke, groupSize))
	})
	var out bytes.Buffer
	_, err := canvas.WriteTo(&out)
	inPoints := fmt.Appendf(nil, `width="%dpt" height="%dpt"`, width, height)
	inPixels := fmt.Appendf(nil, `width="%d" height="%d"`, width, height)
	svg := bytes.Replace(out.Bytes(), inPoints, inPixels, 1)
	// A mitred corner would overshoot each spike.
	return bytes.Replace(svg, []byte("<g "), []byte(`<g stroke-linejoin="round" `), 1), err
}

func (c *Chart) countPoints() int {
	points := 0
	for _, panel := range c.Panels {
		for _, line := range panel.Lines {
			points += len(line)
		}
	}
	return points
}

// coarsen keeps the two ends of a stroke and, of each groupSize points between them, the lowest and the highest.
func coarsen(stroke []vg.Point, groupSize int) []vg.Point {
	if groupSize <= 2 {
		return stroke
	}
	last := len(stroke) - 1
	kept := []vg.Point{stroke[0]}
	for from := 1; from < last; from += groupSize {
		low, high := from, from
		for i := from; i < min(from+groupSize, last); i++ {
			if stroke[i].Y < stroke[low].Y {
				low = i
			} else if stroke[i].Y > stroke[high].Y {
				high = i
			}
		}
		kept = append(kept, stroke[min(low, high)], stroke[max(low, high)])
	}
	return append(kept, stroke[last])
}
