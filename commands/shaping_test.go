package commands_test

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestShapedRowsAreTheSameByColumnsAsByRecords(t *testing.T) {
	names := []string{"time", "count", "value", "name", "sound", "site"}
	forAll(t, func(t *rapid.T, b *bench) {
		lines := []string{strings.Join(names[:len(cellsByColumn)], ",")}
		for range rapid.IntRange(1, 30).Draw(t, "rows") {
			cells := []string{rapid.SampledFrom(cellsByColumn[0].usual).Draw(t, "time")}
			for _, column := range cellsByColumn[1:] {
				choices := rapid.SampledFrom([][]string{column.usual, column.usual, column.odd}).Draw(t, "choices")
				cells = append(cells, rapid.SampledFrom(choices).Draw(t, "cell"))
			}
			lines = append(lines, strings.Join(cells, ","))
		}
		ending := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "ending")
		b.write("in/site=a/0.csv", strings.Join(lines, ending)+ending)
		selected := rapid.Permutation(names).Draw(t, "order")[:rapid.IntRange(1, len(names)).Draw(t, "count")]
		flags := rapid.SampledFrom([]string{"", "--output-time s", "--output-time us"}).Draw(t, "unit")
		flags += " --select " + strings.Join(selected, ",")
		inputs := []string{" @in"}
		if result := b.run("convert -f parquet @in"); result.status == 0 {
			b.write("in.parquet", result.stdout)
			inputs = append(inputs, " @in.parquet")
		}
		for _, input := range inputs {
			expectSameByRecords(t, b, flags+" -f csv"+input)
			expectSameByRecords(t, b, flags+" -f parquet"+input)
			array := expectSameByRecords(t, b, flags+" -f json"+input)
			if array.status == 0 && !json.Valid([]byte(array.stdout)) {
				t.Fatalf("no JSON: %s", array.stdout)
			}
		}
	})
}
