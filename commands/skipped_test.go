package commands_test

import (
	"fmt"
	"strings"
	"testing"
)

// The first attempt stops reading early, and then starts over for a wider type. The sort has read all rows.
func TestStartingOverKeepsTheCountOfSkippedRows(t *testing.T) {
	var rows strings.Builder
	rows.WriteString("t,v\n")
	for i := range 30_000 {
		value := "1"
		if i == 1500 {
			value = "1.5"
		}
		fmt.Fprintf(&rows, "%d,%s\n", i, value)
	}
	rows.WriteString("1,2,3,4\n")
	b := &bench{dir: t.TempDir(), blockSize: 1000, threads: 1}
	b.write("in.csv", rows.String())
	result := b.run("sample --first 2000 --sort --on-bad-row skip @in.csv -o @out.parquet")
	if result.status != 0 || !strings.Contains(result.stderr, "skipped 1 bad row") {
		t.Errorf("exit %d: %s", result.status, result.stderr)
	}
}

func TestLookingForCluesKeepsTheCountOfRepeatedHeaders(t *testing.T) {
	b := benchWithLateRow(t, "t,k,v\n0,a,1\n", "%d,a,1", "t,k,v\n3000,a,1")
	if got := b.run("check @in"); !strings.Contains(got.stderr, "dropped 1 repeated header line") {
		t.Errorf("got %q", got.stderr)
	}
}
