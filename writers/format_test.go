package writers

import (
	"maps"
	"strings"
	"testing"

	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/writers/parquet"
)

func TestTheFormatFollowsFlagsThenPathThenInput(t *testing.T) {
	tabs := table.Origin{Format: table.CSV, Delimiter: '\t'}
	fromParquet := table.Origin{Format: table.Parquet}
	for _, c := range []struct {
		options Options
		origin  table.Origin
		want    string // the extension of a chunk, and the compression
	}{
		{want: ".csv none"},
		{origin: tabs, want: ".tsv none"},
		{options: Options{Path: "a.csv"}, origin: tabs, want: ".csv none"},
		{options: Options{Path: "a.tsv"}, origin: fromParquet, want: ".tsv none"},
		{options: Options{Path: "A.JSONL.GZ"}, origin: tabs, want: ".ndjson.gz gzip"},
		{options: Options{Path: "a.gz", Compression: "zstd"}, origin: tabs, want: ".tsv.zst zstd"},
		{options: Options{Path: "a.xlsx", Format: table.NDJSON}, want: ".ndjson none"},
		{options: Options{Path: "a.dat"}, origin: fromParquet, want: ".parquet zstd"},
		{options: Options{Path: "a.pq", Compression: "gzip"}, want: ".parquet gzip"},
		{options: Options{IsTerminal: true, Compression: "snappy"}, origin: fromParquet, want: ".csv none"},
	} {
		choice, err := c.options.chooseFormat(c.origin.Format)
		got := choice.extension(c.origin) + " " + string(choice.compression)
		if err != nil || got != c.want {
			t.Errorf("%+v gives %s, %v; want %s", c.options, got, err, c.want)
		}
	}
}

func TestFormatsThatAreRefused(t *testing.T) {
	for want, options := range map[string]Options{
		"rows are written as": {Path: "a.xlsx"},
		"--stream":            {Format: table.Parquet, Live: true},
		"within the file":     {Path: "a.parquet.gz"},
		"for Parquet only":    {Compression: "snappy"},
		"--type":              {Types: []string{"v=int"}},
		"binary data":         {Compression: "gzip", IsTerminal: true},
	} {
		_, err := options.chooseFormat(table.CSV)
		if err == nil || fault.KindOf(err) != fault.KindUsage || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives %v", options, err)
		}
	}
}

func TestPinnedTypes(t *testing.T) {
	schema := &table.Schema{Columns: []table.Column{{Name: "a"}, {Name: "b"}, {Name: "x=y"}}}
	got, err := pinnedTypes(schema, []string{"a,b=int,x=y=string", "b=float"})
	want := map[int]parquet.Type{0: parquet.TypeNames["int"], 1: parquet.TypeNames["float"], 2: parquet.TypeNames["string"]}
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, argument := range []string{"a", "a=long", "a=int,b", "c=int"} {
		if _, err := pinnedTypes(schema, []string{argument}); err == nil {
			t.Errorf("%s is accepted", argument)
		}
	}
}
