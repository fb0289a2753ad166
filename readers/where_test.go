package readers

import (
	"bytes"
	"fmt"
	"math"
	"testing"

	library "github.com/parquet-go/parquet-go"

	"tsthin/internal/condition"
	"tsthin/internal/table"
)

// fourGroups is a Parquet file whose row groups have ten rows each.
func fourGroups(t *testing.T) string {
	type row struct {
		Signed   int64   `parquet:"signed"`
		Unsigned uint64  `parquet:"unsigned"`
		Single   float32 `parquet:"single"`
		Text     string  `parquet:"text"`
		Late     *int64  `parquet:"late"`
	}
	rows := make([]row, 40)
	for i := range rows {
		group := i / 10
		rows[i] = row{Signed: int64(i), Unsigned: math.MaxInt64 + uint64(i), Single: float32(group) / 10, Text: fmt.Sprint("k", group)}
		if i >= 25 {
			rows[i].Late = new(int64(i))
		}
	}
	rows[15].Single = float32(math.NaN())
	var file bytes.Buffer
	if err := library.Write(&file, rows, library.MaxRowsPerRowGroup(10)); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestConditionsSpareRowGroups(t *testing.T) {
	inputs := writeInputs(t, t.TempDir(), fourGroups(t))
	type counts struct{ read, matches int }
	for text, want := range map[string]counts{
		"signed>=29":                   {read: 20, matches: 11},
		"unsigned>9223372036854775808": {read: 40, matches: 38},
		"single>=0.3":                  {read: 10, matches: 10},
		"single!=0.1":                  {read: 40, matches: 31},
		"text=k2":                      {read: 10, matches: 10},
		"late=":                        {read: 30, matches: 25},
		"late~2":                       {read: 20, matches: 6},
	} {
		where, err := condition.ParseAll("--where", []string{text})
		if err != nil {
			t.Fatal(err)
		}
		var got counts
		input := describe(t, inputs, Options{Where: where})
		err = input.Scan(t.Context(), table.ReadPlan{Filter: table.DropUnmatched}, nil, func(b *table.Batch) error {
			got.read += b.Len
			got.matches += len(b.Matches)
			return nil
		})
		if err != nil || got != want {
			t.Errorf("%s: got %+v, %v; want %+v", text, got, err, want)
		}
	}
}
