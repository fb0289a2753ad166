package commands_test

import (
	"strings"
	"testing"
)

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

func TestALiveJobWritesTheRowsBeforeAnyFault(t *testing.T) {
	for _, c := range []struct{ name, top, row, last, line, lastLine, place string }{
		{name: "units", top: "t,v\nERR,ERR\n", row: "%d,1", last: "ERR,ERR", line: "convert", lastLine: "2999,1", place: "in:3003: "},
		{name: "comma", top: "t;v\n", row: "%d;1.5", last: "3000;2,5", line: "convert -f ndjson",
			lastLine: `{"t":2999,"v":1.5}`, place: "in:3002: "},
		{name: "number among words", top: "t,v,w\n", row: "%[1]d,%[1]d,Bad", last: "3000,1,7", line: "m4 --size 1",
			lastLine: "2999,2999,Bad", place: "in:3002: "},
		{name: "unsplit line", top: "k,v\n", row: "a,%d", last: "a,1,1\na,2", line: "convert --rate 1Hz --by k --on-bad-row skip",
			lastLine: "2999,a,2999", place: "in:3002: "},
	} {
		b := benchWithLateRow(t, c.top, c.row, c.last)
		got := b.run(c.line + " --stream @in")
		if got.status != 3 || !strings.HasSuffix(got.stdout, "\n"+c.lastLine+"\n") || !strings.Contains(got.stderr, c.place) {
			t.Errorf("%s: %d lines are written, with the status %d: %s", c.name, len(linesOf(got.stdout)), got.status, got.stderr)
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

func TestALiveJobJudgesANumberByTheWordsBeforeIt(t *testing.T) {
	for last, wantStatus := range map[string]int{
		"3000,1,7\n3001,1,a\n3002,1,b\n3003,1,c": 3,
		"3000,1,a\n3001,1,b\n3002,1,c\n3003,1,7": 0,
	} {
		for _, blockSize := range []int{16, 40, 1000} {
			b := benchWithLateRow(t, "t,v,w\n", "%[1]d,%[1]d,Bad", last)
			b.blockSize = blockSize
			if got := b.run("m4 --size 1 --stream @in"); got.status != wantStatus {
				t.Errorf("%q in blocks of %d: the status is %d: %s", last, blockSize, got.status, got.stderr)
			}
		}
	}
}
