package ndjson

import (
	"math"
	"testing"
	"time"

	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/writers/internal/encode"
)

func cell(kind table.CellKind, text string) table.Cell {
	return table.Cell{Kind: kind, Text: []byte(text)}
}

func encodeRow(schema encode.Schema, record string, cells ...table.Cell) (string, error) {
	f, err := New(schema, encode.None)
	if err != nil {
		return "", err
	}
	line, err := f.NewEncoder().Append(nil, []byte(record), cells)
	return string(line), err
}

func TestValues(t *testing.T) {
	schema := encode.Schema{Columns: []table.Column{{Name: `"v"`}}, Axis: timestamp.Axis{Unit: time.Nanosecond, Offsets: true}}
	for want, value := range map[string]table.Cell{
		`null`:                   {},
		`true`:                   cell(table.Bool, "TRUE"),
		`false`:                  cell(table.Bool, "False"),
		`0.5`:                    cell(table.Number, ".5"),
		`1e-7`:                   table.FloatCell(1e-7),
		`"-Infinity"`:            table.FloatCell(math.Inf(-1)),
		`9007199254740993`:       table.IntegerCell(1<<53 + 1),
		`"12"`:                   cell(table.String, "12"),
		`"<ö>\n\\"`:              cell(table.String, "<ö>\n\\"),
		`[1, 2]`:                 cell(table.JSON, "[1, 2]"),
		`"\u0041"`:               {Kind: table.String, Text: []byte("A"), Raw: []byte(`"\u0041"`)},
		`"1970-01-01T00:00:00Z"`: {Kind: table.Instant},
	} {
		got, err := encodeRow(schema, "", value)
		if err != nil || got != `{"\"v\"":`+want+"}\n" {
			t.Errorf("got %q, %v; want the value %s", got, err, want)
		}
	}
}

func TestFurtherCellsJoinTheRecord(t *testing.T) {
	columns := []table.Column{{Name: "a"}, {Name: "b"}}
	for _, c := range []struct {
		record   string
		verbatim int
		want     string
	}{
		{record: `{ "b":2, "a":1 }`, verbatim: 2, want: `{ "b":2, "a":1 }`},
		{record: `{"a": {"x":1} } `, verbatim: 1, want: `{"a": {"x":1},"b":7}`},
		{record: `{ }`, verbatim: 1, want: `{"b":7}`},
	} {
		schema := encode.Schema{Columns: columns, HasRecords: true, Native: true, Origin: table.Origin{VerbatimColumns: c.verbatim}}
		got, err := encodeRow(schema, c.record, table.Cell{}, cell(table.Number, "7"))
		if err != nil || got != c.want+"\n" {
			t.Errorf("%s gives %q, %v", c.record, got, err)
		}
	}
}

func TestARowWithoutColumnsIsAnEmptyObject(t *testing.T) {
	got, err := encodeRow(encode.Schema{}, "")
	if err != nil || got != "{}\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestOnlyUTF8IsWritten(t *testing.T) {
	plain := encode.Schema{Columns: []table.Column{{Name: "v"}}}
	copied := encode.Schema{Columns: plain.Columns, HasRecords: true, Native: true, Origin: table.Origin{VerbatimColumns: 1}}
	for name, c := range map[string]struct {
		schema encode.Schema
		record string
		cell   table.Cell
	}{
		"name":   {schema: encode.Schema{Columns: []table.Column{{Name: "\xff"}}}},
		"text":   {schema: plain, cell: cell(table.String, "\xff")},
		"nested": {schema: plain, cell: cell(table.JSON, "[\"\xff\"]")},
		"raw":    {schema: plain, cell: table.Cell{Kind: table.String, Raw: []byte("\"\xff\"")}},
		"record": {schema: copied, record: "{\"v\":\"\xff\"}"},
	} {
		_, err := encodeRow(c.schema, c.record, c.cell)
		if err == nil || fault.KindOf(err) != fault.KindData {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
