package chart

import "math"

// A braille character is a grid of dots, each of which adds one bit to the code of the blank character.
const (
	dotsAcross   = 2
	dotsDown     = 4
	blankBraille = 0x2800
)

var dotBits = [dotsDown][dotsAcross]rune{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}

// cell is one character of a panel.
type cell struct {
	dots   rune
	series int // the last series that was drawn through the cell, which gives the cell its colour
}

// brailleGrid is the characters of a panel, by row from the top and then by column.
type brailleGrid [][]cell

// nearestDot returns the index of the dot, in a line of dots, that is nearest to a position from 0 to 1.
func nearestDot(share float64, dots int) int {
	return min(max(int(math.Round(share*float64(dots-1))), 0), dots-1)
}

// braille draws the lines of a panel.
func (c *Chart) braille(panel *Panel, s scale, columns, rows int) brailleGrid {
	grid := make(brailleGrid, rows)
	for row := range grid {
		grid[row] = make([]cell, columns)
	}
	for series := range panel.Lines {
		c.strokes(panel, series, s, func(stroke []position) {
			// The first point is joined to itself, so that a lone point shows.
			for i, to := range stroke {
				grid.join(stroke[max(i-1, 0)], to, series)
			}
		})
	}
	return grid
}

// dotAt returns the dot at a position, counted from the top left.
func (g brailleGrid) dotAt(p position) (x, y int) {
	return nearestDot(p.x, dotsAcross*len(g[0])), nearestDot(1-p.y, dotsDown*len(g))
}

// join sets the dots along a straight line that runs from left to right.
func (g brailleGrid) join(from, to position, series int) {
	fromX, fromY := g.dotAt(from)
	toX, toY := g.dotAt(to)
	across := toX - fromX
	down := toY - fromY
	steps := max(across, down, -down, 1)
	for step := range steps + 1 {
		share := float64(step) / float64(steps)
		x := fromX + int(math.Round(float64(across)*share))
		y := fromY + int(math.Round(float64(down)*share))
		c := &g[y/dotsDown][x/dotsAcross]
		c.dots |= dotBits[y%dotsDown][x%dotsAcross]
		c.series = series
	}
}
