package commands_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// taggedRow is a row for the conditions below.
type taggedRow struct {
	minute, value int
	key, quality  string
}

var rowFilters = []struct {
	flags string
	keeps func(taggedRow) bool
}{
	{flags: "--where q=ok", keeps: func(r taggedRow) bool { return r.quality == "ok" }},
	{flags: "--where q!~^b --where v>=3", keeps: func(r taggedRow) bool { return r.quality != "bad" && r.value >= 3 }},
	{flags: "--where k=b --where q!=", keeps: func(r taggedRow) bool { return r.key == "b" && r.quality != "" }},
	{flags: "--where time>=2026-01-01T20:00", keeps: func(r taggedRow) bool { return r.minute >= 20*60 }},
	{flags: "--hours 22:00-09:00 --where v!=4", keeps: func(r taggedRow) bool { return (r.minute/60+2)%24 < 11 && r.value != 4 }},
}

// The slow twin of a filter is a file that has only the rows that it keeps.
func TestFiltersEqualAFilteredFile(t *testing.T) {
	jobs := []string{
		"convert", "convert --sort", "m4 --width 3 --by k", "lttb -n 5 --by k", "lttb -n 4", "sample -n 4 --seed 1",
		"sample --fraction 0.5 --seed 1", "dedupe --unchanged --by k",
		"resample --size 6h -a twmean,count --by k --from 2026-01-01T10:00 --to 2026-01-02T10:00",
	}
	forAll(t, func(t *rapid.T, b *bench) {
		filter := rapid.SampledFrom(rowFilters).Draw(t, "filter")
		minutes := make([]int, rapid.IntRange(1, 80).Draw(t, "rows"))
		for i := range minutes {
			minutes[i] = 47 * i
		}
		if rapid.Bool().Draw(t, "shuffled") {
			minutes = rapid.Permutation(minutes).Draw(t, "order")
		}
		var all, kept strings.Builder
		for _, minute := range minutes {
			row := taggedRow{
				minute:  minute,
				value:   rapid.IntRange(0, 9).Draw(t, "value"),
				key:     rapid.SampledFrom([]string{"a", "b"}).Draw(t, "key"),
				quality: rapid.SampledFrom([]string{"ok", "bad", ""}).Draw(t, "quality"),
			}
			at := time.Date(2026, 1, 1, 0, minute, 0, 0, time.UTC).Format(time.RFC3339)
			line := fmt.Sprintf("%s,%s,%d,%s\n", at, row.key, row.value, row.quality)
			all.WriteString(line)
			if filter.keeps(row) {
				kept.WriteString(line)
			}
		}
		if kept.Len() == 0 {
			t.Skip("no row is kept")
		}
		format := rapid.SampledFrom([]string{"csv", "ndjson", "parquet"}).Draw(t, "format")
		for name, rows := range map[string]string{"all": all.String(), "kept": kept.String()} {
			b.write("rows.csv", "time,k,v,q\n"+rows)
			b.output(t, fmt.Sprintf("convert @rows.csv -o @%s.%s", name, format))
		}
		job := rapid.SampledFrom(jobs).Draw(t, "job") + " -f csv"
		if strings.HasPrefix(job, "m4") || strings.HasPrefix(job, "lttb") || strings.HasPrefix(job, "resample") {
			job += " -y v"
		}
		want := b.run(job + " @kept." + format)
		if want.status != 0 {
			t.Skip("the job refuses these rows")
		}
		b.expect(t, job+" "+filter.flags+" @all."+format, want.stdout)
	})
}
