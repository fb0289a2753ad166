package commands_test

import (
	"fmt"
	"strings"
	"testing"
)

// Each input has 3,000 alike rows, and then one that changes how they are read.
func TestLateRowsCountAsEarlyOnesDo(t *testing.T) {
	for _, c := range []struct{ top, row, last, line, first string }{
		{"t;v\n", "%d;1.100", "9999;1.002,5", "resample --size 1 --to 1", "t;v\n0;1100\n"},
		{"t;v;w\n", "%d;1.100;", "9999;1;2,5", "resample --size 1 --to 1 -y v", "t;v\n0;1100\n"},
		{"t,v\nERR,ERR\n", "%d,1", "ERR,ERR", "convert", "t,v\nERR,ERR\n0,1\n"},
		{"t;v\n", "%d;1.100", "9999;1.002,5", "sample --first 1 -f ndjson", `{"t":0,"v":1100}` + "\n"},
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

func TestLateRowsStopTheRunAsEarlyOnesDo(t *testing.T) {
	for _, c := range []struct{ top, row, last, line, flag string }{
		{"t;v\n", "%d;1.100", "9999;2,5", "resample --size 1 --to 1", "--decimal"},
		{"t;v\n", "%d;1.100", "9999;2,5", "sample --first 1 -f ndjson", "--decimal"},
		{"t,v\n", "%d,20.125", `9999,"20,5"`, "m4 --size 9 --on-bad-row skip", "--decimal"},
		{"t,v,w\n", "%d,1,Bad", "9999,1,7", "m4 --size 9", "--null Bad"},
		{"t,w\n", "%d,Bad", "9999,7", "resample --size 9", "--null Bad"},
		{"", `{"t":%d,"v":1,"w":"Bad"}`, `{"t":9999,"v":1,"w":7}`, "m4 --size 9", "--null Bad"},
		{"", `{"t":%d,"v":1}`, `{"t":9998,"w":"Bad"}` + "\n" + `{"t":9999,"w":7}`, "m4 --size 9", "--null Bad"},
		{"time,v\n", "23-12-30,%d", "24-01-01,1", "convert -f ndjson", "--date-order"},
	} {
		b := &bench{dir: t.TempDir(), blockSize: 1000}
		var text strings.Builder
		for i := range 3000 {
			fmt.Fprintf(&text, c.row+"\n", i)
		}
		b.write("in", c.top+text.String()+c.last+"\n")
		if got := b.run(c.line + " @in"); got.status != 3 || !strings.Contains(got.stderr, c.flag) {
			t.Errorf("%s before %s: exit %d, %s", c.line, c.last, got.status, got.stderr)
		}
	}
}
