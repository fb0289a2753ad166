package commands_test

import (
	"fmt"
	"strings"
	"testing"
)

// benchWithLateRow writes an input of 3,000 alike rows, and then a last one that changes how they are read.
func benchWithLateRow(t *testing.T, top, rowFormat, last string) *bench {
	b := &bench{dir: t.TempDir(), blockSize: 1000}
	b.write("in", top+repeated(3000, rowFormat)+last+"\n")
	return b
}

func TestLateRowsCountAsEarlyOnesDo(t *testing.T) {
	for _, c := range []struct{ top, row, last, line, first string }{
		{top: "t;v\n", row: "%d;1.100", last: "9999;1.002,5", line: "resample --size 1 --to 1", first: "t;v\n0;1100\n"},
		{top: "t;v;w\n", row: "%d;1.100;", last: "9999;1;2,5", line: "resample --size 1 --to 1 -y v", first: "t;v\n0;1100\n"},
		{top: "t;v;w\n", row: "%d;1.100;", last: "9999;1;2,5", line: "convert --where v>1000", first: "t;v;w\n0;1.100;\n"},
		{top: "t,v\nERR,ERR\n", row: "%d,1", last: "ERR,ERR", line: "convert", first: "t,v\nERR,ERR\n0,1\n"},
		{top: "t;v\n", row: "%d;1.100", last: "9999;1.002,5", line: "sample --first 1 -f ndjson", first: `{"t":0,"v":1100}` + "\n"},
		{top: "t;v\n", row: "%d;1.100", last: "9999;1.234.567", line: "sample --step 999 -f ndjson", first: `{"t":0,"v":1100}`},
		{top: "t;v\n", row: "%d;1.100", last: "9999;1.002,5", line: "sample --first 1 --where v<1050", first: "t;v\n9999;"},
		{top: "t,v\n", row: "%d,1", last: "9999.5,2", line: "m4 --size 1", first: "t,v\n0,1\n"},
		{
			top: "time,v\n", row: "2026-01-01T00:00:00,%d", last: "2026-01-01T05:00+02:00,2",
			line: "convert -f ndjson", first: `{"time":"2026-01-01T00:00:00Z","v":0}`,
		},
		{
			top: "time,v\n", row: "01/02/2026,%d", last: "01/13/2026,2",
			line: "convert -f ndjson", first: `{"time":"2026-01-02T00:00:00","v":0}`,
		},
		{top: "", row: `{"t":%d}`, last: `{"t":9999,"v":1}`, line: "convert -f csv", first: "t,v\n0,\n"},
		{top: "t,v,w\n", row: "%d,1,", last: "9999,1,word", line: "resample --size 1", first: "t,v\n0,1\n"},
	} {
		b := benchWithLateRow(t, c.top, c.row, c.last)
		if got := b.output(t, c.line+" @in"); !strings.HasPrefix(got, c.first) {
			t.Errorf("%s before %s gives %.60q, want %q", c.line, c.last, got, c.first)
		}
	}
}

func TestAStepBackThatWasMisreadDoesNotSortTheInput(t *testing.T) {
	var rows strings.Builder
	for _, key := range []string{"a", "b"} {
		for i := range 1000 {
			fmt.Fprintf(&rows, "%d;%s;1\n", i, key)
		}
		for i := range 1000 {
			fmt.Fprintf(&rows, "1.%03d;%s;1\n", i, key) // This looks like 1, until the last row shows that the dot groups digits.
		}
	}
	b := &bench{dir: t.TempDir(), blockSize: 1000}
	b.write("in", "t;k;v\n"+rows.String()+"2.000,5;b;1\n")
	got := b.run("resample --size 1000 --to 2000 --by k -a count @in")
	if want := (outcome{stdout: "t;k;v\n0;a;1000\n1000;a;1000\n0;b;1000\n1000;b;1000\n"}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestLateRowsStopTheRunAsEarlyOnesDo(t *testing.T) {
	for _, c := range []struct{ top, row, last, line, flag string }{
		{top: "t;v\n", row: "%d;1.100", last: "9999;2,5", line: "resample --size 1 --to 1", flag: "--decimal"},
		{top: "t;v\n", row: "%d;1.100", last: "9999;2,5", line: "sample --first 1 -f ndjson", flag: "--decimal"},
		{top: "t,v\n", row: "%d,20.125", last: `9999,"20,5"`, line: "m4 --size 9 --on-bad-row skip", flag: "--decimal"},
		{top: "t,v,w\n", row: "%d,1,Bad", last: "9999,1,7", line: "m4 --size 9", flag: "--null Bad"},
		{top: "t,w\n", row: "%d,Bad", last: "9999,7", line: "resample --size 9", flag: "--null Bad"},
		{top: "", row: `{"t":%d,"v":1,"w":"Bad"}`, last: `{"t":9999,"v":1,"w":7}`, line: "m4 --size 9", flag: "--null Bad"},
		{
			top: "", row: `{"t":%d,"v":1}`, last: `{"t":9998,"w":"Bad"}` + "\n" + `{"t":9999,"w":7}`,
			line: "m4 --size 9", flag: "--null Bad",
		},
		{top: "time,v\n", row: "23-12-30,%d", last: "24-01-01,1", line: "convert -f ndjson", flag: "--date-order"},
	} {
		b := benchWithLateRow(t, c.top, c.row, c.last)
		if got := b.run(c.line + " @in"); got.status != 3 || !strings.Contains(got.stderr, c.flag) {
			t.Errorf("%s before %s: exit %d, %s", c.line, c.last, got.status, got.stderr)
		}
	}
}

func TestALateColumnDoesNotUndoTheSort(t *testing.T) {
	// Without the late column, the output before the step back can still be taken back. With it, it is too long for that.
	var rows strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&rows, `{"t":%d,"v":1}`+"\n", 10*i)
	}
	rows.WriteString(`{"t":5,"v":1}` + "\n")
	for i := range 2000 {
		fmt.Fprintf(&rows, `{"t":%d,"v":1}`+"\n", 500_000+i)
	}
	rows.WriteString(`{"t":999999,"v":1`)
	for column := range 1000 {
		fmt.Fprintf(&rows, `,"x%d":1`, column)
	}
	b := &bench{dir: t.TempDir(), blockSize: 16 << 10, releaseSize: 64 << 10}
	b.write("in", rows.String()+"}\n")
	got := b.run("convert --on-duplicate first -f csv -q @in")
	if lines := strings.Count(got.stdout, "\n"); got.status != 0 || lines != 22_003 {
		t.Errorf("got %d lines and the status %d: %s", lines, got.status, got.stderr)
	}
}

func TestManyColumnsMayEachChangeTheirUnit(t *testing.T) {
	if testing.Short() {
		t.Skip("it infers the schema once for each column")
	}
	const columns = 42
	header := "t,v"
	for column := range columns {
		header += fmt.Sprintf(",p%d", column)
	}
	last := "3000,2" + strings.Repeat(",1.2 kW", columns)
	b := benchWithLateRow(t, header+"\n", "%d,1"+strings.Repeat(",900 W", columns), last)
	b.blockSize = 0
	if got := b.run("m4 --size 5000 @in"); got.status != 0 || !strings.HasSuffix(got.stdout, last+"\n") {
		t.Errorf("the status is %d: %s", got.status, got.stderr)
	}
}

func TestALateColumnCanShowThatAKeyWasForgotten(t *testing.T) {
	// As long as "lane" is the only numeric column, it is taken for the measurement.
	var rows strings.Builder
	for i := range 4000 {
		fmt.Fprintf(&rows, `{"t":%d,"lane":%d}`+"\n", i%2000, i/2000)
	}
	b := &bench{dir: t.TempDir(), blockSize: 1000}
	b.write("in", rows.String()+`{"t":2000,"lane":1,"v":5}`+"\n")
	if got := b.run("resample --size 100 @in"); got.status != 2 || !strings.Contains(got.stderr, "--by lane") {
		t.Errorf("the status is %d: %s", got.status, got.stderr)
	}
}

func TestAKeyAfterTheLastWantedRowAddsNoColumn(t *testing.T) {
	b := benchWithLateRow(t, "", `{"t":%d,"v":1}`, `{"t":3000,"v":1,"x":1}`)
	if got := b.output(t, "sample --first 3000 -f csv @in"); !strings.HasPrefix(got, "t,v\n0,1\n") {
		t.Errorf("without the row of the key, the output starts with %.20q", got)
	}
	if got := b.output(t, "sample --first 3001 -f csv @in"); !strings.HasPrefix(got, "t,v,x\n0,1,\n") {
		t.Errorf("with the row of the key, the output starts with %.20q", got)
	}
}

func TestAKeyInTheLastWantedRowAddsItsColumn(t *testing.T) {
	b := benchWithLateRow(t, "", `{"t":%d}`, `{"t":3000,"x":"word"}`+"\n"+`{"t":3001,"x":5}`)
	if got := b.output(t, "sample --first 3001 -f csv @in"); !strings.HasSuffix(got, "\n3000,word\n") {
		t.Errorf("the output ends with %q", got[len(got)-20:])
	}
}

func TestRowsWithoutKeysLackTheirTime(t *testing.T) {
	b := &bench{dir: t.TempDir(), blockSize: 1000}
	b.write("in", strings.Repeat("{}\n", 3000))
	if got := b.run("convert --sort @in"); got.status != 3 || !strings.Contains(got.stderr, "in:1: the row has no time") {
		t.Errorf("got %+v", got)
	}
	b.write("in", strings.Repeat("{}\n", 3000)+`{"time":2}`+"\n"+`{"time":1}`+"\n")
	b.expect(t, "convert -q --sort --on-bad-row skip @in", `{"time":1}`+"\n"+`{"time":2}`+"\n")
}
