package commands_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// risingLines returns the rows of a few series. No two have the same time.
func risingLines(random *rand.Rand) (lines []string) {
	series := 1 + random.IntN(5)
	for i := range 200 + random.IntN(400) {
		lines = append(lines, fmt.Sprintf("%d,k%d,%d\n", 3*i, random.IntN(series), random.IntN(50)))
	}
	return lines
}

func TestNewestFirstInputGivesTheResultOfSortedInput(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 1))
		b := newSmallBench(t)
		b.blockSize = 200 + random.IntN(3000)
		b.threads = 1 + random.IntN(4)
		lines := risingLines(random)
		b.write("rising", "t,k,v\n"+strings.Join(lines, ""))
		slices.Reverse(lines)
		if fallsThroughout := seed%2 == 0; !fallsThroughout {
			last := len(lines) - 1
			lines[last-20], lines[last] = lines[last], lines[last-20]
		}
		b.write("falling", "t,k,v\n"+strings.Join(lines, ""))
		b.releaseSize = 1 // Even these few late rows are then too many to be sorted alone.
		for _, command := range []string{"m4", "minmax", "resample"} {
			line := command + " -q --time-unit s --size 100s --by k "
			if got, want := b.run(line+"@falling"), b.run(line+"@rising"); got != want || got.status != 0 {
				t.Fatalf("seed %d: %s gives %+v, want %+v", seed, command, got, want)
			}
		}
	}
}

func TestADuplicateInNewestFirstInputIsFound(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 2))
		b := newSmallBench(t)
		b.blockSize = 200
		b.releaseSize = 1
		lines := risingLines(random)
		slices.Reverse(lines)
		repeated := 50 + random.IntN(len(lines)-50)
		lines = slices.Insert(lines, repeated, lines[repeated])
		b.write("in", "t,k,v\n"+strings.Join(lines, ""))
		got := b.run("m4 --time-unit s --size 100s --by k @in")
		if want := fmt.Sprintf("in:%d: duplicate time", repeated+3); got.status != 4 || !strings.Contains(got.stderr, want) {
			t.Fatalf("seed %d: got %+v, want %q", seed, got, want)
		}
	}
}
