package chart

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"
)

// Terminal is the room for a chart in characters.
type Terminal struct {
	Columns, Rows int
	Colour        bool
}

// The dots of a braille character, by row and column.
var dots = [4][2]rune{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}

var ansiColours = []int{34, 33, 32, 31, 35, 36}

type cell struct {
	dots   rune
	series int
}

func (t Terminal) paint(text string, series int) string {
	if !t.Colour {
		return text
	}
	return fmt.Sprintf("\x1b[%dm%s\x1b[0m", ansiColours[series%len(ansiColours)], text)
}

// Text draws the chart in braille.
func (c *Chart) Text(t Terminal) []byte {
	rows := min(max((t.Rows-4)/len(c.Panels)-1, 3), 200)
	labels, margin := make([][]string, len(c.Panels)), 0
	for i := range c.Panels {
		labels[i] = make([]string, rows)
		for _, tick := range c.Panels[i].scale().ticks((rows + 1) / 2) {
			labels[i][dotOf(1-tick.at, 4*rows)/4], margin = tick.text, max(margin, len(tick.text))
		}
	}
	columns := max(t.Columns-margin-3, 10)
	var out strings.Builder
	for i := range c.Panels {
		panel := &c.Panels[i]
		title := label(panel.Title, columns)
		if panel.scale().empty {
			title += " (no finite value)"
		}
		fmt.Fprintf(&out, "%*s  %s\n", margin, "", title)
		for row, cells := range c.dotted(panel, columns, rows) {
			edge := "│"
			if labels[i][row] != "" {
				edge = "┤"
			}
			fmt.Fprintf(&out, "%*s %s%s\n", margin, labels[i][row], edge, t.spell(cells))
		}
	}
	for _, line := range append(c.textAxis(columns), label(c.caption(), max(columns, 60)), t.legend(c.Series, columns)) {
		if line != "" {
			fmt.Fprintf(&out, "%*s %s\n", margin, "", strings.TrimRight(line, " "))
		}
	}
	return []byte(out.String())
}

func dotOf(share float64, dots int) int {
	return min(max(int(math.Round(share*float64(dots-1))), 0), dots-1)
}

func (c *Chart) dotted(panel *Panel, columns, rows int) [][]cell {
	grid := make([][]cell, rows)
	for row := range grid {
		grid[row] = make([]cell, columns)
	}
	s := panel.scale()
	for series, line := range panel.Lines {
		c.strokes(line, s, func(stroke []spot) {
			for i, to := range stroke {
				from := stroke[max(i-1, 0)]
				x, y := dotOf(from.x, 2*columns), dotOf(1-from.y, 4*rows)
				across, down := dotOf(to.x, 2*columns)-x, dotOf(1-to.y, 4*rows)-y
				steps := max(across, down, -down, 1)
				for step := range steps + 1 {
					share := float64(step) / float64(steps)
					dotX, dotY := x+int(math.Round(float64(across)*share)), y+int(math.Round(float64(down)*share))
					own := &grid[dotY/4][dotX/2]
					own.dots, own.series = own.dots|dots[dotY%4][dotX%2], series
				}
			}
		})
	}
	return grid
}

func (t Terminal) spell(cells []cell) string {
	var out, stretch strings.Builder
	series := 0
	flush := func() {
		if stretch.Len() > 0 {
			out.WriteString(t.paint(stretch.String(), series))
			stretch.Reset()
		}
	}
	for _, c := range cells {
		if c.dots == 0 || c.series != series {
			flush()
		}
		if series = c.series; c.dots == 0 {
			out.WriteByte(' ')
		} else {
			stretch.WriteRune(0x2800 + c.dots)
		}
	}
	flush()
	return strings.TrimRight(out.String(), " ")
}

func (c *Chart) textAxis(columns int) []string {
	rule, labels := []rune("└"+strings.Repeat("─", columns)), ""
	for _, tick := range c.timeTicks(columns / 11) {
		at := 1 + dotOf(tick.at, 2*columns)/2
		if start := min(max(at-len(tick.text)/2, 0), columns+1-len(tick.text)); labels == "" && start >= 0 || start > len(labels) {
			rule[at], labels = '┬', labels+strings.Repeat(" ", start-len(labels))+tick.text
		}
	}
	return []string{string(rule), labels}
}

// legend names as many series as fit on a line. Without colour it cannot tell which is which.
func (t Terminal) legend(series []string, columns int) string {
	var out strings.Builder
	used := 0
	for i, name := range series {
		name = label(name, 30)
		if used += utf8.RuneCountInString(name) + 4; i > 0 && (used > columns-12 && i < len(series)-1 || used > columns) {
			fmt.Fprintf(&out, "and %d more", len(series)-i)
			break
		}
		if t.Colour {
			name = t.paint("⠒", i) + " " + name
		}
		out.WriteString(name + "  ")
	}
	return out.String()
}
