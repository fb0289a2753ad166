package commands_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// The tested column is no value column, so that it must not disturb a reducer that knows nothing of it.
func TestKeepOnlyAddsTheRowsThatMeetIt(t *testing.T) {
	commands := rapid.SampledFrom([]string{
		"lttb -n 5 -y a", "lttb --size 4 -y a", "m4 --width 3 -y a", "minmax --size 9ns -y a --gap 5",
		"simplify -n 8 -y a", "dedupe --unchanged -y a", "sample -n 2", "sample --last 1",
	})
	forAll(t, func(t *rapid.T, b *bench) {
		flags := strings.NewReplacer(
			"-y a,b", "", "--on-duplicate keep", "--on-duplicate "+rapid.SampledFrom([]string{"last", "merge"}).Draw(t, "policy"),
		).Replace(save(t, b, drawRows(t, tameCells)))
		command := commands.Draw(t, "command")
		picked := strings.SplitAfter(b.plainly(command+flags).stdout, "\n")
		want := ""
		for line := range strings.Lines(b.plainly("convert" + flags).stdout) {
			cells := strings.Split(strings.TrimSpace(line), ",")
			if (row{cells: [2]string(cells[2:])}).float(1) > 1 || slices.Contains(picked, line) {
				want += line
			}
		}
		if got := b.run(command + " --keep b>1" + flags); got.stdout != want || !strings.HasPrefix(want, header) {
			t.Fatalf("tsthin %s\ngot  %+v\nwant %s", command+flags, got, want)
		}
	})
}
