package commands_test

import (
	"fmt"
	"strings"
	"testing"
)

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
