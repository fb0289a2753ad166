package commands_test

import (
	"fmt"
	"strings"
	"testing"
)

// Each input has 3,000 alike rows, and then one that changes how they are read.
func TestLateRowsCountAsEarlyOnesDo(t *testing.T) {
	for _, c := range []struct{ top, row, last, line, first string }{
		{"t;v\n", "%d;1.100", "9999;2,5", "resample --size 1 --to 1", "t;v\n0;1100\n"},
		{"t;v\n", "%d;1.100", "9999;2,5", "sample --first 1 -f ndjson", `{"t":0,"v":1100}` + "\n"},
		{"t,v\n", "%d,1", "9999.5,2", "m4 --size 1", "t,v\n0,1\n"},
		{"time,v\n", "2026-01-01T00:00:00,%d", "2026-01-01T05:00+02:00,2", "convert -f ndjson", `{"time":"2026-01-01T00:00:00Z","v":0}`},
		{"time,v\n", "01/02/2026,%d", "01/13/2026,2", "convert -f ndjson", `{"time":"2026-01-02T00:00:00","v":0}`},
		{"", `{"t":%d}`, `{"t":9999,"v":1}`, "convert -f csv", "t,v\n0,\n"},
		{"t,v,w\n", "%d,1,", "9999,1,word", "resample --size 1", "t,v\n0,1\n"},
	} {
		b, text := &bench{dir: t.TempDir(), blockSize: 1000}, c.top
		for i := range 3000 {
			text += fmt.Sprintf(c.row+"\n", i)
		}
		b.write("in", text+c.last+"\n")
		if got := b.output(t, c.line+" @in"); !strings.HasPrefix(got, c.first) {
			t.Errorf("%s before %s gives %.60q, want %q", c.line, c.last, got, c.first)
		}
	}
}

func TestGroupsOfASampleAreWithinTheBudget(t *testing.T) {
	b := &bench{dir: t.TempDir()}
	b.write("ordered.csv", manyRows(600_000, false))
	if result := b.run("sample --first 1 --per 1s --time-unit s --memory 16MiB @ordered.csv"); result.status != 3 || !strings.Contains(result.stderr, "--memory") {
		t.Errorf("exit %d: %s", result.status, result.stderr)
	}
	b.write("mixed.csv", manyRows(1000, true))
	if rows := len(linesOf(b.output(t, "sample --first 2 --per 10s --time-unit s @mixed.csv"))) - 1; rows != 200 {
		t.Errorf("%d rows from 100 windows", rows)
	}
}
