package commands_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var (
	mixedCommands = []string{
		"lttb -n 5", "lttb --size 4 --slide 2", "m4 --width 3", "m4 --size 9ns --closed right", "minmax --size 9ns --gap 5",
		"simplify -n 8", "simplify --max-error 1", "simplify --max-error 10% --gap 5", "dedupe", "dedupe --unchanged",
		"dedupe --unchanged --tolerance 1 --keep-ends", "sample -n 2", "sample --last 2 --invert", "sample --first 2",
		"sample -n 2 --weight time --on-bad-row skip", "convert", "resample --size 9ns -a increase,rate,twmean --fill linear",
		"resample --size 9ns -a a:wmean(b),angle,rms --round 2 --label right",
	}
	// mixedFlags has a list for each choice. Most mixes leave most choices out.
	mixedFlags = [][]string{
		{"--where a>0", "--where key~[02468]$", "--where b!=", "--where time>=3"},
		{"--keep b>1", "--keep key=k1", "--keep a= --keep time<9"},
		{"--keep-changes b", "--keep-changes *"},
		{"--select b,time,a", "--select key,a*"},
		{"-y a", "-y b,a"},
		{"--from 5", "--from 5 --to 60"},
		{"--output-time us"},
		{"--null 1"},
		{"--sort"},
		{"--shard 0/2"},
	}
)

// Flags that were built apart must also work together. A mix may be refused, but then in every way of running it.
func TestNoMixOfFlagsDependsOnBlocksOrThreads(t *testing.T) {
	forAll(t, func(t *rapid.T, b *bench) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "mix"), 0))
		pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
		rows := drawRows(t, wildCells)
		if random.IntN(3) == 0 {
			rows = shuffle(rows)
		}
		b.write("rows.csv", csvOf(rows))
		b.plainly("convert @rows.csv -o @in -f " + pick("csv", "ndjson", "parquet"))
		words := []string{pick(mixedCommands...), "@in --time-unit ns --by key --on-duplicate", pick("keep", "first", "last", "merge")}
		words = append(words, "-f", pick("csv", "ndjson", "json"))
		for _, choices := range mixedFlags {
			if random.IntN(4) == 0 {
				words = append(words, pick(choices...))
			}
		}
		line := strings.Join(words, " ")
		if got, want := b.run(line), b.plainly(line); got != want {
			t.Fatalf("tsthin %s\ngot  %+v\nwant %+v", line, got, want)
		}
	})
}
