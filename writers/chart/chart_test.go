package chart

import (
	"bytes"
	"encoding/xml"
	"image/png"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/plot/vg"

	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// chartOf has one line, whose times are 0, 1, 2 and so on.
func chartOf(values ...float64) *Chart {
	var line []Point
	for i, value := range values {
		line = append(line, Point{Time: int64(i), Value: value})
	}
	return &Chart{
		Axis:   timestamp.Axis{Numeric: true},
		Span:   table.Range{From: 0, Last: int64(len(values) - 1)},
		Panels: []Panel{{Title: "v", Lines: [][]Point{line}}},
	}
}

func textsOf(ticks []tick) string {
	var texts []string
	for _, t := range ticks {
		texts = append(texts, t.text)
	}
	return strings.Join(texts, "|")
}

func TestValueTicksAreRound(t *testing.T) {
	for _, c := range []struct {
		low, high float64
		most      int
		want      string
	}{
		{low: 0, high: 10, most: 5, want: "0|2|4|6|8|10"},
		{low: 0.1, high: 0.4, most: 4, want: "0.1|0.2|0.3|0.4"},
		{low: -7, high: 7, most: 3, want: "-5|0|5"},
		{low: 1, high: 9, most: 2, want: "2|4|6|8"},
		{low: 1e9, high: 1e9 + 2, most: 2, want: "1000000000|1000000001|1000000002"},
		{low: 0, high: 2e-6, most: 2, want: "0|1e-06|2e-06"},
		{low: -1.7e308, high: 1.7e308, most: 4, want: "-1e+308|0|1e+308"},
		{low: 3.5, high: 3.5, most: 5, want: "3.5"},
		{low: 0, high: 0, most: 5, want: "0"},
	} {
		if got := textsOf(scale{low: c.low, high: c.high}.ticks(c.most)); got != c.want {
			t.Errorf("%g to %g: got %s, want %s", c.low, c.high, got, c.want)
		}
	}
}

func TestLogTicksAreRound(t *testing.T) {
	for want, s := range map[string]scale{
		"1|10|100|1000":                        {low: 1, high: 1000},
		"2|5|10|20|50":                         {low: 1.5, high: 60},
		"20|22|24|26|28|30":                    {low: 20, high: 30},
		"≤0|0.001|0.01|0.1|1":                  {low: 0.001, high: 2, floor: 0.1},
		"1e-318|1e-212|1e-106|1|1e+106|1e+212": {low: 5e-324, high: 1.7e308},
		"7":                                    {low: 7, high: 7},
	} {
		s.log = true
		if got := textsOf(s.ticks(6)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTimeTicksAreRoundOnTheClock(t *testing.T) {
	berlin, err := timestamp.LoadZone("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	santiago, err := timestamp.LoadZone("America/Santiago")
	if err != nil {
		t.Fatal(err)
	}
	ticksOf := func(text string) int64 {
		at, err := time.Parse(time.DateTime, text)
		if err != nil {
			t.Fatal(err)
		}
		return at.UnixNano()
	}
	for _, c := range []struct {
		from, to string
		zone     *timestamp.Zone
		want     string
	}{
		{from: "2026-01-01 22:10:00", to: "2026-01-02 02:00:00", want: "23:00|Jan 2|01:00|02:00"},
		{from: "2026-01-01 10:00:00", to: "2026-01-01 10:00:00.6", want: "10:00:00|10:00:00.2|10:00:00.4|10:00:00.6"},
		{from: "2026-01-15 00:00:00", to: "2026-11-01 00:00:00", want: "Apr 2026|Jul 2026|Oct 2026"},
		{from: "1700-01-01 00:00:00", to: "2250-01-01 00:00:00", want: "1800|2000|2200"},
		{from: "2026-01-01 10:00:00", to: "2026-01-01 10:00:00", want: "2026-01-01 10:00:00"},
		// The clocks go forward on 29 March, and back on 25 October.
		{from: "2026-03-29 12:00:00", to: "2026-04-02 00:00:00", zone: berlin, want: "Mar 30|Mar 31|Apr 1|Apr 2"},
		{from: "2026-10-24 20:00:00", to: "2026-10-25 18:00:00", zone: berlin, want: "Oct 25|06:00 CET|12:00|18:00"},
		{from: "2026-10-24 23:00:00", to: "2026-10-25 03:00:00", zone: berlin, want: "01:00|02:00 CEST|02:00 CET|03:00|04:00"},
		{from: "2026-10-24 22:00:00", to: "2026-10-25 05:00:00", zone: berlin, want: "Oct 25|02:00 CEST|04:00 CET|06:00"},
		{from: "2026-03-28 23:30:00", to: "2026-03-29 02:30:00", zone: berlin, want: "01:00 CET|03:00 CEST|04:00"},
		// Santiago has no midnight on 6 September.
		{from: "2026-09-04 12:00:00", to: "2026-09-08 06:00:00", zone: santiago, want: "Sep 5|Sep 6|Sep 7|Sep 8"},
		{from: "2026-03-28 20:00:00", to: "2026-03-29 18:00:00", zone: berlin, want: "Mar 29|06:00 CEST|12:00|18:00"},
	} {
		chart := Chart{
			Axis: timestamp.Axis{Unit: time.Nanosecond, Zone: c.zone, Offsets: true},
			Span: table.Range{From: ticksOf(c.from), Last: ticksOf(c.to)},
		}
		if got := textsOf(chart.timeTicks(4)); got != c.want {
			t.Errorf("%s to %s: got %s, want %s", c.from, c.to, got, c.want)
		}
	}
}

func TestOnlyEpochCountsAreShownAsDates(t *testing.T) {
	chart := Chart{Axis: timestamp.Axis{Numeric: true, Unit: time.Second}, Span: table.Range{From: 0, Last: 60}}
	if got := chart.caption(); got != "" {
		t.Errorf("elapsed seconds have the caption %q", got)
	}
	chart.Span = table.Range{From: 1767225600, Last: 1767225660}
	if got := chart.caption(); got != "2026-01-01 00:00:00 to 2026-01-01 00:01:00 UTC" {
		t.Errorf("epoch seconds have the caption %q", got)
	}
}

func TestALineBreaksWhereItIsNotFinite(t *testing.T) {
	chart := chartOf(math.NaN(), 1, 2, math.Inf(1), math.NaN(), 3)
	panel := &chart.Panels[0]
	var got [][]position
	chart.strokes(panel, 0, chart.scaleOf(panel), func(stroke []position) { got = append(got, slices.Clone(stroke)) })
	want := [][]position{{{x: 0.2, y: 0}, {x: 0.4, y: 0.5}}, {{x: 1, y: 1}}}
	if !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v", got)
	}
}

func TestTextDrawsAStep(t *testing.T) {
	got := string(chartOf(0, 0, math.NaN(), 2, 2).Text(Terminal{Columns: 14, Rows: 8}))
	want := `   v
2 ┤       ⠉⠉⠉
1 ┤
0 ┤⣀⣀⣀
  └┬────┬───┬
   0    2   4
`
	if got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestTextSaysWhenThereIsNothingToDraw(t *testing.T) {
	got := string(chartOf().Text(Terminal{Columns: 40, Rows: 8}))
	if !strings.Contains(got, "v (no finite value)") || !strings.Contains(got, "no rows") {
		t.Errorf("got\n%s", got)
	}
}

func TestTheLegendCountsWhatDoesNotFit(t *testing.T) {
	series := []string{"alpha", "beta", "gamma", "delta"}
	for columns, want := range map[int]string{
		80: "alpha  beta  gamma  delta  ",
		30: "alpha  beta  and 2 more",
		1:  "alpha  and 3 more",
	} {
		if got := (Terminal{}).legend(series, columns); got != want {
			t.Errorf("%d columns: got %q", columns, got)
		}
	}
}

func TestNoLineSharesAColourWithOneInTheLegend(t *testing.T) {
	chart := chartOf()
	for series := len(palette); series < 3*len(palette); series++ {
		if colour := chart.colour(series); slices.Contains(palette, colour) {
			t.Errorf("series %d has the colour %v", series, colour)
		}
	}
}

func TestLabelsAreShortAndHoldNoControlCodes(t *testing.T) {
	if got := displayText("äöüäöüäöü", 6); got != "äöü..." {
		t.Errorf("got %q", got)
	}
	if got := displayText("a\x1b[2Jb", 40); strings.Contains(got, "\x1b") {
		t.Errorf("got %q", got)
	}
}

func TestCoarsenKeepsEndsAndExtremesInOrder(t *testing.T) {
	var stroke []vg.Point
	for i, y := range []vg.Length{5, 5, 9, 1, 5, 0, 5, 5, 7, 5} {
		stroke = append(stroke, vg.Point{X: vg.Length(i), Y: y})
	}
	want := []vg.Point{stroke[0], stroke[2], stroke[3], stroke[5], stroke[8], stroke[9]}
	if got := coarsen(stroke, 4); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestPNGHasItsSizeAndItsLine(t *testing.T) {
	data, err := chartOf(0, 1, 0).PNG(300, 200)
	if err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	if size := picture.Bounds().Size(); size.X != 300 || size.Y != 200 {
		t.Fatalf("the size is %v", size)
	}
	columns := map[int]bool{}
	for x := range 300 {
		for y := range 200 {
			red, _, blue, _ := picture.At(x, y).RGBA()
			if blue > red+0x2000 {
				columns[x] = true
			}
		}
	}
	if len(columns) < 200 {
		t.Errorf("the blue line crosses only %d columns", len(columns))
	}
}

func TestSVGIsWellFormedAndSizedInPixels(t *testing.T) {
	chart := chartOf(0, 1, math.NaN(), 2)
	chart.Panels[0].Title = "a < b & c"
	chart.Title = "</text>\x00\uffff"
	data, err := chart.SVG(300, 200)
	if err != nil {
		t.Fatal(err)
	}
	var svg struct {
		Width  string `xml:"width,attr"`
		Height string `xml:"height,attr"`
	}
	if err := xml.Unmarshal(data, &svg); err != nil {
		t.Fatal(err)
	}
	if svg.Width != "300" || svg.Height != "200" {
		t.Errorf("the size is %+v", svg)
	}
}
