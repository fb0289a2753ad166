package chart

import (
	"image"
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
)

// rasterize draws a thin, smooth line. The library's general stroker takes seconds for what this does in milliseconds.
func rasterize(pixels *image.RGBA, stroke []vg.Point, colour color.RGBA) {
	blend := func(x, y int, cover float64) {
		if !image.Pt(x, y).In(pixels.Rect) {
			return
		}
		pixel := pixels.Pix[pixels.PixOffset(x, y):][:3]
		// A line that is shared between two pixels looks faint, so each gets a little more than its cover.
		share := int(min(1.25*cover, 1) * 256)
		for i, ink := range [...]uint8{colour.R, colour.G, colour.B} {
			pixel[i] = uint8((int(ink)*share + int(pixel[i])*(256-share)) >> 8)
		}
	}
	// The canvas counts upwards from the corner of a pixel, and the image downwards from its centre.
	centre := func(p vg.Point) (x, y float64) {
		return float64(p.X) - 0.5, float64(pixels.Rect.Dy()) - float64(p.Y) - 0.5
	}
	if len(stroke) == 1 {
		// A lone point is a square of three by three pixels.
		x, y := centre(stroke[0])
		for i := range 9 {
			blend(int(math.Round(x))+i%3-1, int(math.Round(y))+i/3-1, 1)
		}
	}
	for i := 1; i < len(stroke); i++ {
		x, y := centre(stroke[i-1])
		toX, toY := centre(stroke[i])
		if math.Abs(toY-y) > math.Abs(toX-x) {
			drawWuLine(y, x, toY, toX, func(major, minor int, cover float64) { blend(minor, major, cover) })
		} else {
			drawWuLine(x, y, toX, toY, blend)
		}
	}
}

// drawWuLine is Xiaolin Wu's algorithm. It steps along the major axis, on which the line is longer,
// and shares each step between the two nearest pixels on the minor axis.
func drawWuLine(from, fromMinor, to, toMinor float64, plot func(major, minor int, cover float64)) {
	if from > to {
		from, to = to, from
		fromMinor, toMinor = toMinor, fromMinor
	}
	slope := (toMinor - fromMinor) / max(to-from, 1e-9)
	for major := int(from + 0.5); major <= int(to+0.5); major++ {
		minor := fromMinor + slope*(min(max(float64(major), from), to)-from)
		near := int(minor)
		plot(major, near, 1-(minor-float64(near)))
		plot(major, near+1, minor-float64(near))
	}
}
