package commands_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// benchWithLateRow writes an input of 3,000 alike rows, and then a last one that changes how they are read.
func benchWithLateRow(t *testing.T, top, rowFormat, last string) *bench {
	var rows strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&rows, rowFormat+"\n", i)
	}
	b := &bench{dir: t.TempDir(), blockSize: 1000}
	b.write("in", top+rows.String()+last+"\n")
	return b
}

func TestLateRowsCountAsEarlyOnesDo(t *testing.T) {
	for _, c := range []struct{ top, row, last, line, first string }{
		{top: "t;v\n", row: "%d;1.100", last: "9999;1.002,5", line: "resample --size 1 --to 1", first: "t;v\n0;1100\n"},
		{top: "t;v;w\n", row: "%d;1.100;", last: "9999;1;2,5", line: "resample --size 1 --to 1 -y v", first: "t;v\n0;1100\n"},
		{top: "t,v\nERR,ERR\n", row: "%d,1", last: "ERR,ERR", line: "convert", first: "t,v\nERR,ERR\n0,1\n"},
		{top: "t;v\n", row: "%d;1.100", last: "9999;1.002,5", line: "sample --first 1 -f ndjson", first: `{"t":0,"v":1100}` + "\n"},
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

func TestGroupsOfASampleAreWithinTheBudget(t *testing.T) {
	b := &bench{dir: t.TempDir()}
	b.write("ordered.csv", manyRows(600_000, false))
	result := b.run("sample --first 1 --per 1s --time-unit s --memory 16MiB @ordered.csv")
	if result.status != 3 || !strings.Contains(result.stderr, "--memory") {
		t.Errorf("exit %d: %s", result.status, result.stderr)
	}
	b.write("mixed.csv", manyRows(1000, true))
	if rows := len(linesOf(b.output(t, "sample --first 2 --per 10s --time-unit s @mixed.csv"))) - 1; rows != 200 {
		t.Errorf("%d rows from 100 windows", rows)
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

func TestADuplicateInSortedInputIsQuotedAsItIsSpelled(t *testing.T) {
	b := &bench{dir: t.TempDir()}
	b.write("in", "t,k,a,b\n3,x,1,1\n2.50,x,1,\n1,x,1,1\n2.500,x,,1\n")
	got := b.run("resample --size 1 --by k @in")
	for _, want := range []string{`in:5: duplicate time "2.500"`, "in:3", "--on-duplicate merge"} {
		if got.status != 4 || !strings.Contains(got.stderr, want) {
			t.Errorf("got %+v, want the status 4 and %q", got, want)
		}
	}
}

func TestAKeyIsSpelledAsInTheFirstRowOfItsSeries(t *testing.T) {
	var rows strings.Builder
	rows.WriteString("t,k,v\n0,\"x\",1\n")
	for i := 1; i < 5000; i++ {
		fmt.Fprintf(&rows, "%d,x,1\n", i)
	}
	b := &bench{dir: t.TempDir()}
	b.write("in", rows.String())
	want := b.run("resample --time-unit s --size 10s --by k --threads 1 @in")
	if got := b.run("resample --time-unit s --size 10s --by k --threads 2 @in"); got != want || got.status != 0 {
		t.Errorf("two threads give %.80q, and one gives %.80q", got.stdout, want.stdout)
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

func TestABadRowBeforeAFoldIsResolvedIsReportedForAnyBlockSize(t *testing.T) {
	const rows = "time,v\n2024-10-27 02:30:00,1\n,2\n2024-10-27 02:10:00,3\n2024-10-27 03:00:00,4\n"
	const line = "sample --first 1 --input-tz Europe/Berlin --from 2024-01-01 @in"
	for blockSize := 24; blockSize < len(rows)+8; blockSize += 8 {
		b := &bench{dir: t.TempDir(), blockSize: blockSize}
		b.write("in", rows)
		if got := b.run(line); got.status != 3 || !strings.Contains(got.stderr, "in:3: ") {
			t.Errorf("blocks of %d give %+v", blockSize, got)
		}
		want := outcome{stdout: "time,v\n2024-10-27 02:30:00,1\n"}
		if got := b.run(line + " --on-bad-row skip"); got != want {
			t.Errorf("with skipping, blocks of %d give %+v", blockSize, got)
		}
	}
}

func TestABadValueInTheRepeatedHourCountsIfItMayLieWithinTheRange(t *testing.T) {
	b := &bench{dir: t.TempDir()}
	b.write("in", "time,v\n2024-10-27 01:30:00,1\n2024-10-27 02:00:00,2\n2024-10-27 02:30:00,3\n"+
		"2024-10-27 02:00:00,4\n2024-10-27 02:30:00,oops\n2024-10-27 03:00:00,6\n")
	const line = "m4 --size 1h -y v --input-tz Europe/Berlin @in --from "
	if got := b.run(line + "2024-10-27T01:00:00Z"); got.status != 3 || !strings.Contains(got.stderr, "in:6: ") {
		t.Errorf("within the range, got %+v", got)
	}
	want := outcome{stdout: "time,v\n2024-10-27 03:00:00,6\n"}
	if got := b.run(line + "2024-10-27T02:00:00Z"); got != want {
		t.Errorf("before the range, got %+v", got)
	}
}

func TestALiveJobWritesTheRowsBeforeANewKey(t *testing.T) {
	b := benchWithLateRow(t, "", `{"t":%d,"v":1}`, `{"t":3000,"v":1,"x":1}`)
	got := b.run("convert --stream -f csv @in")
	if got.status != 3 || !strings.HasSuffix(got.stdout, "\n2999,1\n") || !strings.Contains(got.stderr, "in:3001: ") {
		t.Errorf("convert writes %d lines, with the status %d: %s", strings.Count(got.stdout, "\n"), got.status, got.stderr)
	}
	got = b.run("sample --first 3000 --stream -f csv @in")
	if got.status != 0 || !strings.HasSuffix(got.stdout, "\n2999,1\n") {
		t.Errorf("sample writes %d lines, with the status %d: %s", strings.Count(got.stdout, "\n"), got.status, got.stderr)
	}
}

func TestAnUnclearReadingAfterTheLastWantedRowIsNoFault(t *testing.T) {
	const first = "time,v\n2024-10-27 01:00:00,1\n"
	for _, later := range []string{"2024-10-27 02:30:00,2\n", "2024-10-27 02:30:00,2\n2024-10-27 03:00:00,3\n"} {
		b := &bench{dir: t.TempDir()}
		b.write("in", first+later)
		const line = "sample --input-tz Europe/Berlin --from 2024-01-01 @in --first "
		if got := b.run(line + "1"); got != (outcome{stdout: first}) {
			t.Errorf("the first row gives %+v", got)
		}
		if got := b.run(line + "2"); got.status != 3 || !strings.Contains(got.stderr, "occurs twice") {
			t.Errorf("the first two rows give %+v", got)
		}
	}
}

func TestALiveJobSettlesDuplicatesAfterTheRangeForAnyBlockSize(t *testing.T) {
	const rows = "time,v\n0,0\n10,10\n100,1\n100,\n"
	for blockSize := 12; blockSize <= len(rows); blockSize++ {
		b := &bench{dir: t.TempDir(), blockSize: blockSize}
		b.write("in", rows)
		got := b.run("resample -q --stream --time-unit s --size 20s --to 20 -a twmean --on-duplicate last @in")
		if got != (outcome{stdout: "time,v\n0,0\n"}) {
			t.Errorf("blocks of %d give %+v", blockSize, got)
		}
	}
}
