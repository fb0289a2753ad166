package commands_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// plainly runs a line in one thread and one block, with all results held to the end.
func (b *bench) plainly(line string) outcome {
	plain := bench{dir: b.dir, threads: 1}
	return plain.run(line)
}

// Results are written once no series has an earlier one pending. A reducer that
// is wrong about that, or a lane that does not ask, changes the order of the output.
// Only lttb -n, --width and sample -n are safe from that, since their results all wait for the end.
func TestNoReducerDependsOnBlocksOrThreads(t *testing.T) {
	for _, command := range []string{
		"lttb -n 5",
		"lttb --size 9ns",
		"lttb --size 4 --slide 2 --endpoints",
		"m4 --size 9ns",
		"m4 --width 5",
		"minmax --size 4 --layout long",
		"minmax --size 1 --gap 5",
		"simplify --max-error 2",
		"simplify --max-error 20% --gap 5",
		"simplify --max-error a=0,b=3 --heartbeat 9 --keep-changes b",
		"resample --size 9ns",
		"resample --size 9ns -a twmean --fill linear",
		"dedupe --unchanged --keep-ends",
		"dedupe --unchanged --emit changelog",
		"sample -n 2",
		"sample -n 1 --per 9ns",
		"convert",
	} {
		for order, flags := range map[string]string{"rising": "", "sorted": " --sort"} {
			t.Run(command+"/"+order, func(t *testing.T) {
				forAll(t, func(t *rapid.T, b *bench) {
					b.write("in.csv", csvOf(drawRows(t, tameCells)))
					policy := rapid.SampledFrom([]string{"keep", "last"}).Draw(t, "policy")
					line := command + flags + " --time-unit ns --by key @in.csv --on-duplicate " + policy
					if got, want := b.run(line), b.plainly(line); got != want {
						t.Fatalf("tsthin %s\ngot  %+v\nwant %+v", line, got, want)
					}
				})
			})
		}
	}
}

func TestCheckDoesNotDependOnBlocksOrThreads(t *testing.T) {
	forAll(t, func(t *rapid.T, b *bench) {
		rows := drawRows(t, wildCells)
		if rapid.Bool().Draw(t, "steps back") {
			rows = shuffle(rows)
		}
		b.write("in.csv", csvOf(rows)+"a bad row\n")
		line := "check --json --gap 20 --time-unit ns --time time --by key -y a,b @in.csv"
		got, want := b.run(line), b.plainly(line)
		if got != want || !strings.Contains(got.stdout, fmt.Sprintf(`"rows": %d,`, len(rows))) {
			t.Fatalf("got %+v\nwant %+v", got, want)
		}
	})
}

func TestTheFirstOfSeveralFaultsIsReported(t *testing.T) {
	const dataStatus, duplicateStatus = 3, 4
	commands := rapid.SampledFrom([]string{"m4 --size 9", "lttb -n 5", "resample --size 9ns", "minmax --width 4"})
	forAll(t, func(t *rapid.T, b *bench) {
		rows := make([]row, 100)
		for i := range rows {
			rows[i] = row{time: int64(i), key: fmt.Sprint("k", i%7), cells: [2]string{fmt.Sprint(i), "1"}}
		}
		faulty := rapid.SliceOfNDistinct(rapid.IntRange(20, len(rows)-1), 2, 6, rapid.ID).Draw(t, "faulty rows")
		slices.Sort(faulty)
		statuses := map[int]int{}
		for _, i := range faulty {
			statuses[i] = rapid.SampledFrom([]int{dataStatus, duplicateStatus}).Draw(t, "kind")
			if statuses[i] == dataStatus {
				rows[i].cells[1] = "word"
			} else {
				rows[i].time = rows[i-7].time
			}
		}
		b.write("in.csv", csvOf(rows))
		result := b.run(commands.Draw(t, "command") + " --time-unit ns --by key -y a,b @in.csv")
		place := fmt.Sprintf("in.csv:%d:", faulty[0]+2)
		if result.status != statuses[faulty[0]] || !strings.Contains(result.stderr, place) {
			t.Fatalf("exit %d, %s; want %d at %s", result.status, result.stderr, statuses[faulty[0]], place)
		}
	})
}

// Shuffled rows go through a sieve. Sorted beforehand, they do not.
func TestASieveChangesNoResult(t *testing.T) {
	for _, command := range []string{"m4 --size 9ns", "m4 --width 5 --layout windows", "minmax --size 40ns --layout long"} {
		t.Run(command, func(t *testing.T) {
			forAll(t, func(t *rapid.T, b *bench) {
				b.write("in.csv", csvOf(rapid.Permutation(drawRows(t, wildCells)).Draw(t, "shuffled")))
				const reading = " --time-unit ns --by key --sort -q --on-duplicate "
				b.write("sorted.csv", b.output(t, "convert @in.csv"+reading+"keep"))
				flags := reading + rapid.SampledFrom([]string{"keep", "error"}).Draw(t, "policy")
				got, want := b.run(command+" @in.csv"+flags), b.plainly(command+" @sorted.csv"+flags)
				if got.status != want.status || got.status == 0 && got != want {
					t.Fatalf("tsthin %s\ngot  %+v\nwant %+v", command+flags, got, want)
				}
			})
		})
	}
}
