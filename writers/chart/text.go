package chart

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Terminal is the room for a chart in characters.
type Terminal struct {
	Columns, Rows int
	Colour        bool
}

var ansiColours = []int{34, 33, 32, 31, 35, 36}

// paint gives a text the colour of a series, if the terminal has colours.
func (t Terminal) paint(text string, series int) string {
	if !t.Colour {
		return text
	}
	return fmt.Sprintf("\x1b[%dm%s\x1b[0m", ansiColours[series%len(ansiColours)], text)
}

// Text draws the chart in braille.
func (c *Chart) Text(t Terminal) []byte {
	rows := c.rowsPerPanel(t)
	labels, margin := c.valueLabels(rows)
	columns := max(t.Columns-margin-3, 10)
	var out strings.Builder
	if c.Title != "" {
		fmt.Fprintf(&out, "%*s  %s\n", margin, "", displayText(c.Title, columns))
	}
	for i := range c.Panels {
		panel := &c.Panels[i]
		if heading := c.heading(panel, columns); heading != "" {
			fmt.Fprintf(&out, "%*s  %s\n", margin, "", heading)
		}
		for row, cells := range c.braille(panel, c.textScale(panel, rows), columns, rows) {
			edge := "│"
			if labels[i][row] != "" {
				edge = "┤"
			}
			fmt.Fprintf(&out, "%*s %s%s\n", margin, labels[i][row], edge, t.spell(cells))
		}
	}
	rule, times := c.textAxis(columns)
	for _, line := range []string{rule, times, displayText(c.caption(), max(columns, 60)), t.legend(c.Series, columns)} {
		if line != "" {
			fmt.Fprintf(&out, "%*s %s\n", margin, "", strings.TrimRight(line, " "))
		}
	}
	return []byte(out.String())
}

// rowsPerPanel returns how many rows of braille each panel gets, below its heading.
func (c *Chart) rowsPerPanel(t Terminal) int {
	const (
		footerRows  = 4 // the time axis, its labels, the caption and the legend
		headingRows = 1
		minRows     = 3
		maxRows     = 200
	)
	freeRows := t.Rows - footerRows
	if c.Title != "" {
		freeRows--
	}
	return min(max(freeRows/len(c.Panels)-headingRows, minRows), maxRows)
}

// textScale gives the marks below a log scale a row of their own.
func (c *Chart) textScale(panel *Panel, rows int) scale {
	s := c.scaleOf(panel)
	if s.hasMarksBelow() {
		s.floor = float64(dotsDown) / float64(dotsDown*rows-1)
	}
	return s
}

// valueLabels returns the label beside each row of each panel, most of them empty, and the width of the longest.
func (c *Chart) valueLabels(rows int) ([][]string, int) {
	labels := make([][]string, len(c.Panels))
	width := 0
	for i := range c.Panels {
		labels[i] = make([]string, rows)
		for _, tick := range c.textScale(&c.Panels[i], rows).ticks((rows + 1) / 2) {
			row := nearestDot(1-tick.position, dotsDown*rows) / dotsDown
			labels[i][row] = tick.text
			width = max(width, utf8.RuneCountInString(tick.text))
		}
	}
	return labels, width
}

// spell writes a row of cells, with one colour code for each stretch that belongs to one series.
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
		series = c.series
		if c.dots == 0 {
			out.WriteByte(' ')
		} else {
			stretch.WriteRune(blankBraille + c.dots)
		}
	}
	flush()
	return strings.TrimRight(out.String(), " ")
}

// textAxis returns the line of the time axis, and the labels below it. It leaves out a label that would touch the one before.
func (c *Chart) textAxis(columns int) (string, string) {
	const columnsPerTick = 11
	rule := []rune("└" + strings.Repeat("─", columns))
	labels := ""
	for _, tick := range c.timeTicks(columns / columnsPerTick) {
		column := 1 + nearestDot(tick.position, dotsAcross*columns)/dotsAcross
		centred := max(column-len(tick.text)/2, 0)
		start := min(centred, len(rule)-len(tick.text))
		isFirst := labels == "" && start >= 0
		if isFirst || start > len(labels) {
			rule[column] = '┬'
			labels += strings.Repeat(" ", start-len(labels)) + tick.text
		}
	}
	return string(rule), labels
}

// legend names as many series as fit on a line. Without colour, it does not show which line is which.
func (t Terminal) legend(series []string, columns int) string {
	var out strings.Builder
	used := 0
	for i, name := range series {
		name = displayText(name, 30)
		used += utf8.RuneCountInString(name) + 4
		room := columns
		if i < len(series)-1 {
			room -= len("and 999 more")
		}
		if i > 0 && used > room {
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
