package commands_test

import (
	"strings"
	"testing"
)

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
