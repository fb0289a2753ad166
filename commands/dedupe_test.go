package commands_test

import (
	"math/big"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var repetitiveCells = []speller{
	oneOf("1", "1.0", "1.00", "10e-1", "1.000000000000000000", "2"),
	oneOf("0.1", "0.10000000000000001", "0.100000000000000010", "0.1"),
	oneOf("0", "-0", "0.0", "1e-400"),
	oneOf("9007199254740992", "9007199254740993", "999999999999999", "999999999999999.0"),
	oneOf("NaN", "nan", "Inf", "5"),
	oneOf("0.3", "0.4", "0.5", "0.35"),
}

func within(a, b, tolerance string) bool {
	x, xOK := new(big.Rat).SetString(a)
	y, yOK := new(big.Rat).SetString(b)
	if xOK && yOK {
		limit, _ := new(big.Rat).SetString(tolerance)
		return x.Abs(x.Sub(x, y)).Cmp(limit) <= 0
	}
	return strings.EqualFold(a, b)
}

func TestDedupeMatchesItsTwin(t *testing.T) {
	forAll(t, func(t *rapid.T, b *bench) {
		rows := drawRows(t, repetitiveCells)
		tolerance := rapid.SampledFrom([]string{"0", "0", "0.1"}).Draw(t, "tolerance")
		line := "dedupe --unchanged --heartbeat 25" + save(t, b, rows)
		if tolerance != "0" {
			line += " --tolerance " + tolerance
		}
		b.expect(t, line, keptBy(rows, func(series []row, _ int) []row {
			kept := []row{series[0]}
			for _, r := range series[1:] {
				last := kept[len(kept)-1]
				isUnchanged := within(r.cells[0], last.cells[0], tolerance) && within(r.cells[1], last.cells[1], tolerance)
				if r.time-last.time >= 25 || !isUnchanged {
					kept = append(kept, r)
				}
			}
			return kept
		}))
	})
}

var dedupeFlags = rapid.SampledFrom([]string{
	"", " --unchanged", " --unchanged --tolerance 0.1", " --unchanged --heartbeat 5", " --ignore b",
})

func TestDedupeTwiceEqualsOnce(t *testing.T) {
	forAll(t, func(t *rapid.T, b *bench) {
		line := "dedupe" + dedupeFlags.Draw(t, "flags") + save(t, b, drawRows(t, repetitiveCells))
		once := b.output(t, line)
		b.write("in.csv", once)
		b.expect(t, line, once)
	})
}

func TestReplayingAChangelogGivesTheLastKeptRows(t *testing.T) {
	forAll(t, func(t *rapid.T, b *bench) {
		line := "dedupe" + dedupeFlags.Draw(t, "flags") + save(t, b, drawRows(t, repetitiveCells))
		var table []string
		for _, entry := range linesOf(b.output(t, line+" --emit changelog"))[1:] {
			if added, ok := strings.CutSuffix(entry, ",add\n"); ok {
				table = append(table, added)
			} else if i := slices.Index(table, strings.TrimSuffix(entry, ",remove\n")); i >= 0 {
				table = slices.Delete(table, i, i+1)
			} else {
				t.Fatalf("%q removes a row that is not there", entry)
			}
		}
		last := map[string]string{}
		for _, kept := range linesOf(b.output(t, line))[1:] {
			last[strings.Split(kept, ",")[1]] = strings.TrimSpace(kept)
		}
		if len(table) != len(last) || slices.ContainsFunc(table, func(r string) bool { return last[strings.Split(r, ",")[1]] != r }) {
			t.Fatalf("the changelog leaves %q, want %q", table, last)
		}
	})
}

func TestDedupeMendsWhatCheckFinds(t *testing.T) {
	forAll(t, func(t *rapid.T, b *bench) {
		b.write("in.csv", csvOf(rapid.Permutation(drawRows(t, repetitiveCells)).Draw(t, "order")))
		b.output(t, "dedupe --on-duplicate last --time-unit ns --by key @in.csv -o @clean.csv")
		b.output(t, "check --time-unit ns --by key @clean.csv")
	})
}
