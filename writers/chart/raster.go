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
		pixel, share := pixels.Pix[pixels.PixOffset(x, y):][:3], int(min(1.25*cover, 1)*256)
		for i, own := range [...]uint8{colour.R, colour.G, colour.B} {
			pixel[i] = uint8((int(own)*share + int(pixel[i])*(256-share)) >> 8)
		}
	}
	centre := func(p vg.Point) (x, y float64) {
		return float64(p.X) - 0.5, float64(pixels.Rect.Dy()) - float64(p.Y) - 0.5
	}
	if len(stroke) == 1 {
		x, y := centre(stroke[0])
		for i := range 9 {
			blend(int(math.Round(x))+i%3-1, int(math.Round(y))+i/3-1, 1)
		}
	}
	for i := 1; i < len(stroke); i++ {
		x, y := centre(stroke[i-1])
		toX, toY := centre(stroke[i])
		if math.Abs(toY-y) > math.Abs(toX-x) {
			wu(y, x, toY, toX, func(along, aside int, cover float64) { blend(aside, along, cover) })
		} else {
			wu(x, y, toX, toY, blend)
		}
	}
}

// wu steps along a line's longer direction, and shares each step between the two nearest pixels.
func wu(from, fromAside, to, toAside float64, plot func(along, aside int, cover float64)) {
	if from > to {
		from, fromAside, to, toAside = to, toAside, from, fromAside
	}
	slope := (toAside - fromAside) / max(to-from, 1e-9)
	for along := int(from + 0.5); along <= int(to+0.5); along++ {
		aside := fromAside + slope*(min(max(float64(along), from), to)-from)
		near := int(aside)
		plot(along, near, 1-(aside-float64(near)))
		plot(along, near+1, aside-float64(near))
	}
}
