package commands_test

import (
	"os"
	"strings"
	"testing"
)

func TestChartsListTheSeriesByTheirFirstRows(t *testing.T) {
	// Under --on-duplicate last, the only row of series_a is held back until the input ends.
	b := &bench{dir: t.TempDir()}
	b.write("in", "t,k,v\n1,series_a,1\n1,series_b,1\n2,series_b,2\n")
	report := b.run("compare --by k --on-duplicate last @in @in").stdout
	b.run("plot --by k --on-duplicate last @in -o @chart.svg")
	chart := string(must(os.ReadFile(b.path("chart.svg"))))
	for _, output := range []string{report, chart} {
		first := strings.Index(output, "series_a")
		if first < 0 || first > strings.Index(output, "series_b") {
			t.Errorf("series_a does not come first in %s", output)
		}
	}
}

func TestAChartOfNoRowsHasNoTimesOnItsAxis(t *testing.T) {
	b := &bench{dir: t.TempDir()}
	b.write("in", "t,v\n3,1\n6,2\n")
	if got := b.output(t, "plot --to 3 @in"); !strings.Contains(got, "no rows") {
		t.Errorf("got %s", got)
	}
}
