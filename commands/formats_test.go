package commands_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// record is a row of every type, any cell of which but the time may be null.
type record struct {
	Time  time.Time `json:"time"`
	Count *int64    `json:"count"`
	Level *float64  `json:"level"`
	Flag  *bool     `json:"flag"`
	Note  *string   `json:"note"`
}

func drawRecords(t *rapid.T) string {
	notes := rapid.Map(rapid.StringOf(rapid.RuneFrom([]rune("a1 ,;\t\"'\\\n\ré😀{#"))), func(s string) string { return "x" + s })
	floats := rapid.Map(rapid.Float64(), func(f float64) float64 {
		if f == 0 || math.Abs(f) >= 1<<53 && math.Abs(f) < 1e21 {
			return 0.5 // These would be spelled as integers.
		}
		return f
	})
	var text strings.Builder
	for i := range rapid.IntRange(1, 40).Draw(t, "rows") {
		text.Write(must(json.Marshal(record{
			Time:  time.Unix(0, rapid.Int64Range(-9e18, 9e18).Draw(t, "time")).UTC(),
			Count: rapid.Ptr(rapid.Int64(), i > 0).Draw(t, "count"),
			Level: rapid.Ptr(floats, i > 0).Draw(t, "level"),
			Flag:  rapid.Ptr(rapid.Bool(), i > 0).Draw(t, "flag"),
			Note:  rapid.Ptr(notes, i > 0).Draw(t, "note"),
		})))
		text.WriteByte('\n')
	}
	return text.String()
}

func TestEveryPairOfFormatsLosesNothing(t *testing.T) {
	endings := rapid.SampledFrom([]string{"csv", "tsv", "ndjson", "parquet", "csv.gz", "ndjson.zst"})
	forAll(t, func(t *rapid.T, b *bench) {
		want := drawRecords(t)
		first := "@first." + endings.Draw(t, "first")
		second := "@second." + endings.Draw(t, "second")
		b.write("in.ndjson", want)
		b.output(t, "convert @in.ndjson -o "+first)
		b.output(t, "convert "+first+" -o "+second)
		var got strings.Builder
		for line := range strings.Lines(b.output(t, "convert -f ndjson "+second)) {
			var r record
			check(json.Unmarshal([]byte(line), &r))
			got.WriteString(string(must(json.Marshal(r))) + "\n")
		}
		if got.String() != want {
			t.Fatalf("got\n%swant\n%s", got.String(), want)
		}
	})
}

func TestResultsAreTheSameInEveryFormat(t *testing.T) {
	lines := []string{
		"lttb -n 6", "m4 --size 7", "dedupe --unchanged", "resample --size 9ns -a sum,last",
		"sample -n 4", "sample --fraction 0.3 --per 20ns",
	}
	forAll(t, func(t *rapid.T, b *bench) {
		b.write("in.csv", csvOf(drawRows(t, tameCells)))
		line := rapid.SampledFrom(lines).Draw(t, "command") + " --time-unit ns --by key --on-duplicate last -o @out.parquet "
		results := map[string]bool{}
		for _, name := range []string{"@copy.csv", "@copy.ndjson", "@copy.parquet"} {
			b.output(t, "convert @in.csv -o "+name)
			b.output(t, line+name)
			results[b.output(t, "convert -f csv @out.parquet")] = true
		}
		if len(results) != 1 {
			t.Fatalf("the results differ: %q", slices.Collect(maps.Keys(results)))
		}
	})
}

// manyRows returns a table of five series, which step back if it is mixed.
func manyRows(count int, mixed bool) string {
	text := []byte(header)
	for i := range count {
		if mixed {
			i = i * 7919 % count
		}
		text = fmt.Appendf(text, "%d,k%d,%d.%d,%d\n", 1000+i, i%5, i*i%977, i%10, i*31%1009)
	}
	return string(text)
}

func TestResultsAreTheSameUnderEveryBudget(t *testing.T) {
	t.Parallel()
	b := &bench{dir: t.TempDir()}
	b.write("ordered.csv", manyRows(300_000, false))
	b.write("mixed.csv", manyRows(300_000, true))
	for _, line := range []string{
		"lttb -n 3 --by key @ordered.csv", "lttb --size 50000 --slide 20000 --by key @ordered.csv",
		"m4 --size 2 --by key @mixed.csv", "convert --sort -f parquet @mixed.csv",
	} {
		if got := b.outputOfSpilling(t, line+" --memory 16MiB --threads 1"); got != b.output(t, line) {
			t.Errorf("%s gives another result when it spills", line)
		}
	}
}

// outputOfSpilling is like output, but also fails unless the run opens a temporary file.
func (b *bench) outputOfSpilling(t *testing.T, line string) string {
	t.Helper()
	var spilled atomic.Bool
	watched := *b
	watched.files.Before = func(operation, path string) error {
		if operation == "open" && strings.HasPrefix(filepath.Base(path), "tsthin-") {
			spilled.Store(true)
		}
		return nil
	}
	output := watched.output(t, line)
	if !spilled.Load() {
		t.Errorf("%s did not spill", line)
	}
	return output
}

func TestDamagedParquetIsNeverMisread(t *testing.T) {
	t.Parallel()
	b := newSmallBench(t)
	b.write("in.csv", manyRows(20, false))
	for _, compression := range []string{"none", "snappy"} {
		whole := b.output(t, "convert -f parquet @in.csv --compress "+compression)
		for at := range len(whole) {
			b.write("damaged.parquet", whole[:at]+string([]byte{whole[at] ^ 0x15})+whole[at+1:])
			// Nothing guards the names and types in the footer, so only the count of rows can be asked for.
			result := b.run("convert -f csv @damaged.parquet")
			rows := strings.Count(result.stdout, "\n") - 1
			isWhole := result.status == 0 && rows == 20
			if result.status != 3 && !isWhole {
				t.Errorf("%s, byte %d: exit %d with %d rows: %s", compression, at, result.status, rows, result.stderr)
			}
		}
	}
}
