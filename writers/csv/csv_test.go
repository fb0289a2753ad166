package csv

import (
	"bytes"
	stdcsv "encoding/csv"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/writers/internal/encode"
)

var twoColumns = []table.Column{{Name: "a"}, {Name: "b,c"}}

func cell(kind table.CellKind, text string) table.Cell {
	return table.Cell{Kind: kind, Text: []byte(text)}
}

func encodeRow(t *testing.T, f *Format, record string, cells ...table.Cell) string {
	t.Helper()
	line, err := f.NewEncoder().Append(nil, []byte(record), cells)
	if err != nil {
		t.Fatal(err)
	}
	return string(line)
}

func TestCells(t *testing.T) {
	computed := encode.Schema{Columns: twoColumns, Axis: timestamp.Axis{Unit: time.Nanosecond, Offsets: true}}
	european := encode.Schema{Columns: twoColumns, Native: true, Origin: table.Origin{Delimiter: ';', DecimalComma: true}}
	quoted := table.Cell{Kind: table.String, Text: []byte("x"), Raw: []byte(`"x"`)}
	for _, c := range []struct {
		name      string
		schema    encode.Schema
		delimiter byte
		cell      table.Cell
		want      string
	}{
		{name: "null", schema: computed, delimiter: ',', want: ",z"},
		{name: "null between spaces", schema: computed, delimiter: ' ', want: `"" z`},
		{name: "empty text", schema: computed, delimiter: ',', cell: cell(table.String, ""), want: `"",z`},
		{name: "padded text", schema: computed, delimiter: ',', cell: cell(table.String, "x "), want: `"x ",z`},
		{name: "tab between spaces", schema: computed, delimiter: ' ', cell: cell(table.String, "x\ty"), want: "\"x\ty\" z"},
		{name: "number", schema: computed, delimiter: ',', cell: cell(table.Number, "1.5"), want: "1.5,z"},
		{name: "delimiter in a number", schema: computed, delimiter: '-', cell: cell(table.Number, "-1"), want: `"-1"-z`},
		{name: "time", schema: computed, delimiter: ',', cell: table.Cell{Kind: table.Instant}, want: "1970-01-01T00:00:00Z,z"},
		{name: "decimal comma", schema: european, delimiter: ';', cell: cell(table.Number, "1.5"), want: "1,5;z"},
		{name: "decimal comma in quotes", schema: european, delimiter: ',', cell: cell(table.Number, "1.5"), want: `"1,5",z`},
		{name: "float", schema: computed, delimiter: ',', cell: table.FloatCell(0.1), want: "0.1,z"},
		{name: "integer", schema: computed, delimiter: '-', cell: table.IntegerCell(-1<<62 - 1), want: `"-4611686018427387905"-z`},
		{name: "float with a decimal comma", schema: european, delimiter: ';', cell: table.FloatCell(1.5), want: "1,5;z"},
		{name: "point in text", schema: european, delimiter: ';', cell: cell(table.String, "1.5"), want: "1.5;z"},
		{name: "same delimiter", schema: european, delimiter: ';', cell: quoted, want: `"x";z`},
		{name: "other delimiter", schema: european, delimiter: '\t', cell: quoted, want: "x\tz"},
	} {
		got := encodeRow(t, New(c.schema, c.delimiter, encode.None), "", c.cell, cell(table.String, "z"))
		if got != c.want+"\n" {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestALoneNullIsNotABlankLine(t *testing.T) {
	f := New(encode.Schema{Columns: twoColumns[:1]}, ',', encode.None)
	if got := encodeRow(t, f, "", table.Cell{}); got != "\"\"\n" {
		t.Errorf("got %q", got)
	}
}

func TestRecordsAndHeaderAreCopiedOnlyInTheirOwnDialect(t *testing.T) {
	origin := table.Origin{Delimiter: ';', VerbatimColumns: 2, Header: []byte(`"a"; b,c`)}
	schema := encode.Schema{Columns: twoColumns, HasRecords: true, Native: true, Origin: origin}
	for delimiter, want := range map[byte]string{';': "\"a\"; b,c\n1; 2\n", ',': "a,\"b,c\"\n1,2\n"} {
		f := New(schema, delimiter, encode.None)
		got := string(f.Header) + encodeRow(t, f, "1; 2", cell(table.Number, "1"), cell(table.Number, "2"))
		if got != want {
			t.Errorf("with %q: got %q", delimiter, got)
		}
	}
	schema.Origin.Headless = true
	if header := New(schema, ';', encode.None).Header; header != nil {
		t.Errorf("rows without a header get %q", header)
	}
}

func TestAnyTextReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	randomText := func() string {
		const alphabet = "ab,;\"\n \t"
		text := make([]byte, random.IntN(5))
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(text)
	}
	for _, delimiter := range []byte(",;\t") {
		f := New(encode.Schema{Columns: twoColumns}, delimiter, encode.None)
		for range 300 {
			want := []string{randomText(), randomText()}
			line := encodeRow(t, f, "", cell(table.String, want[0]), cell(table.String, want[1]))
			reader := stdcsv.NewReader(bytes.NewBufferString(line))
			reader.Comma = rune(delimiter)
			got, err := reader.Read()
			if err != nil || !slices.Equal(got, want) {
				t.Fatalf("%q is written as %q, and reads as %q, %v", want, line, got, err)
			}
		}
	}
}
