package commands_test

import (
	"fmt"
	"strings"
	"testing"
)

// arrayWithSharedLine starts with enough elements on lines of their own that its places are lines.
// Their times run up to 1199. Line 1202 is the given one.
func arrayWithSharedLine(line string) string {
	var text strings.Builder
	text.WriteString("[\n")
	for i := range 1200 {
		fmt.Fprintf(&text, `{"t":%d,"v":1,"site":"a"},`+"\n", i)
	}
	return text.String() + line + "\n]\n"
}

func TestRowsThatShareALineAreToldApart(t *testing.T) {
	const (
		twoBad   = `{"t":1200,"v":"x"},{"t":"y","v":7},{"t":1202,"v":"z"},{"t":1203,"v":2}`
		damaged  = `{"t":1200,"v":"x"},{"t":1201,"v":2} {"t":1202,"v":2}`
		twoSites = `{"t":1200,"v":1,"site":"a"},{"t":1201,"v":1,"site":"a"},{"t":1201,"v":2,"site":"b"}`
		halves   = `{"t":1200,"v":1,"site":"b"},{"t":1201,"v":1},{"t":1201,"site":"a"}`
		repeats  = `{"t":1200,"v":1},{"t":1200,"v":1},{"t":1201,"v":1},{"t":1201,"v":1}`
		sum      = "resample --size 10000 -a sum -y v -f csv "
	)
	for _, c := range []struct {
		name, line, command, stdout, stderr string
		status                              int
	}{
		{name: "bad rows", line: twoBad, command: sum + "--on-bad-row skip", stdout: "t,v\n0,1202\n", stderr: "skipped 3 bad rows"},
		{name: "damage after a bad row", line: damaged, command: sum + "--on-bad-row skip", status: 3, stderr: "in.json:1202: "},
		{name: "advice on a key", line: twoSites, command: sum, status: 4, stderr: "--by site"},
		{name: "advice on merging", line: halves, command: sum, status: 4, stderr: "--on-duplicate merge"},
		{name: "the earlier row", line: repeats, command: "check", status: 1, stdout: "1200 again, as at line 1202\n"},
	} {
		for _, blockSize := range []int{0, 40} {
			b := &bench{dir: t.TempDir(), blockSize: blockSize}
			b.write("in.json", arrayWithSharedLine(c.line))
			got := b.run(c.command + " -t t @in.json")
			if got.status != c.status || !strings.Contains(got.stdout, c.stdout) || !strings.Contains(got.stderr, c.stderr) {
				t.Errorf("%s, in blocks of %d: %+v", c.name, blockSize, got)
			}
		}
	}
}

func TestCheckListsTheCasesOfOneLineByTime(t *testing.T) {
	b := &bench{dir: t.TempDir()}
	b.write("in.json", arrayWithSharedLine(`{"t":1200,"v":1},{"t":1200,"v":1},{"t":1201,"v":1},{"t":1201,"v":1}`))
	report := b.run("check -t t @in.json").stdout
	_, afterFirst, _ := strings.Cut(report, "1200 again")
	if !strings.Contains(afterFirst, "1201 again") {
		t.Error(report)
	}
}

// A bad value is excused outside the time range, but a row without a time is not known to lie there.
func TestABadValueDoesNotHideAMissingTime(t *testing.T) {
	b := &bench{dir: t.TempDir()}
	b.write("in.csv", "t,v\n"+strings.Repeat("9,1\n", 1500)+",word\n")
	if run := b.run("convert --where v>0 --from 5 @in.csv"); run.status != 3 || !strings.Contains(run.stderr, "is missing") {
		t.Errorf("exit %d, %s", run.status, run.stderr)
	}
}
