package commands_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// partialRow has the cells of some columns, as CSV spells them.
type partialRow struct {
	time  int
	key   string
	cells map[string]string
}

func drawPartialRows(t *rapid.T, columns []string) []partialRow {
	rows := make([]partialRow, rapid.IntRange(1, 60).Draw(t, "rows"))
	time := 0
	for i := range rows {
		time += rapid.IntRange(0, 1).Draw(t, "step")
		rows[i] = partialRow{time: time, key: rapid.SampledFrom([]string{"x", "y"}).Draw(t, "key"), cells: map[string]string{}}
		for _, column := range columns {
			rows[i].cells[column] = rapid.SampledFrom([]string{"", "", "NaN", "1.50", "2.5", "-0.25"}).Draw(t, "cell")
		}
	}
	// The first row shows what the columns hold.
	first := partialRow{key: "first", cells: map[string]string{}}
	for _, column := range columns {
		first.cells[column] = "0.5"
	}
	return slices.Insert(rows, 0, first)
}

func spellPartialRows(rows []partialRow, columns []string) string {
	lines := []string{"t,k," + strings.Join(columns, ",")}
	for _, row := range rows {
		cells := []string{strconv.Itoa(row.time), row.key}
		for _, column := range columns {
			cells = append(cells, row.cells[column])
		}
		lines = append(lines, strings.Join(cells, ","))
	}
	return strings.Join(lines, "\n") + "\n"
}

func mergeSlowly(rows []partialRow) (merged []partialRow) {
	slices.SortStableFunc(rows, func(a, b partialRow) int { return cmp.Compare(a.time, b.time) })
	for _, row := range rows {
		row.cells = maps.Clone(row.cells)
		at := slices.IndexFunc(merged, func(other partialRow) bool { return other.time == row.time && other.key == row.key })
		if at >= 0 {
			for column, earlier := range merged[at].cells {
				if later := row.cells[column]; later == "" || later == "NaN" && earlier != "" {
					row.cells[column] = earlier
				}
			}
			merged = slices.Delete(merged, at, at+1)
		}
		merged = append(merged, row)
	}
	return merged
}

func TestMergedRowsGiveWhatRowsMergedBeforehandDo(t *testing.T) {
	forAll(t, func(t *rapid.T, b *bench) {
		format := rapid.SampledFrom([]string{"csv", "ndjson", "parquet"}).Draw(t, "format")
		write := func(name string, rows []partialRow, columns []string) string {
			b.write("rows.csv", spellPartialRows(rows, columns))
			b.write(name, b.output(t, "convert @rows.csv -f "+format))
			return " @" + name
		}
		all := []string{"a", "b"}
		headers := rapid.SampledFrom([][][]string{{all}, {all, all}, {{"a"}, {"b"}}, {{"a"}, all, {"a"}}}).Draw(t, "headers")
		var rows []partialRow
		var inputs string
		for i, columns := range headers {
			own := drawPartialRows(t, columns)
			inputs += write(fmt.Sprint("part", i), own, columns)
			rows = append(rows, own...)
		}
		merged := write("merged", mergeSlowly(rows), all)
		line := rapid.SampledFrom([]string{
			"convert", "convert --select b,t", "dedupe --unchanged", "dedupe --unchanged --emit changes", "lttb -n 5",
			"m4 --size 5 --layout long", "resample --size 4", "resample --size 3 --agg twmean,increase --from 3 --to 9",
		}).Draw(t, "line")
		line += " -t t --by k --sort -f " + rapid.SampledFrom([]string{"csv", "ndjson"}).Draw(t, "output")
		// An object lacks the keys that its file lacks, and keeps them in the order in which they came.
		if format == "ndjson" && len(headers) > 1 {
			line = strings.Replace(line, "-f ndjson", "-f csv", 1)
		}
		b.expect(t, line+" --on-duplicate merge"+inputs, b.output(t, line+merged))
	})
}
