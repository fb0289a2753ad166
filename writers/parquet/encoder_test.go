package parquet

import (
	"bytes"
	"errors"
	"testing"

	"tsthin/internal/fault"
	"tsthin/internal/parquetrow"
	"tsthin/internal/table"
	"tsthin/writers/internal/encode"
)

func oneColumn(c table.Column) encode.Schema {
	c.Name = "v"
	return encode.Schema{Columns: []table.Column{c}}
}

var integerColumn = table.Column{Kind: table.NumberColumn, Integers: true}

// settledType starts over, as a run does, until the column's type holds all cells.
func settledType(t *testing.T, column table.Column, cells []table.Cell) Type {
	options := Options{Types: new(Types), Budget: ampleBudget()}
	for range 3 {
		format := must(New(oneColumn(column), options))
		encoder := format.NewEncoder()
		var failures error
		for _, cell := range cells {
			_, err := encoder.Append(nil, nil, []table.Cell{cell})
			failures = errors.Join(failures, err)
		}
		if !errors.Is(failures, encode.ErrTypeTooNarrow) {
			return format.columns[0].convertedTo
		}
	}
	t.Fatal("the type does not settle")
	return 0
}

func TestTypesWidenUntilNothingIsLost(t *testing.T) {
	numbers := func(texts ...string) []table.Cell {
		var cells []table.Cell
		for _, text := range texts {
			cells = append(cells, cellOf(table.Number, text))
		}
		return cells
	}
	decimals := table.Column{Kind: table.NumberColumn, Decimals: true}
	times := table.Column{Kind: table.TimeColumn}
	for name, c := range map[string]struct {
		column table.Column
		cells  []table.Cell
		want   Type
	}{
		"integers":                  {column: integerColumn, cells: numbers("1", "9007199254740993"), want: Int},
		"a point":                   {column: integerColumn, cells: numbers("1", "2.0"), want: Float},
		"digits that a float lacks": {column: integerColumn, cells: numbers("0.5", "9007199254740993"), want: String},
		"a large float":             {column: integerColumn, cells: numbers("100000000000000000000"), want: Float},
		"beyond any float":          {column: integerColumn, cells: numbers("1e999"), want: String},
		"a word":                    {column: integerColumn, cells: []table.Cell{cellOf(table.String, "x")}, want: String},
		"a short decimal":           {column: decimals, cells: numbers("0.10"), want: Float},
		"a long decimal":            {column: decimals, cells: numbers("0.12345678901234567891"), want: String},
		"microseconds":              {column: times, cells: []table.Cell{{Kind: table.Instant, Time: -2000}}, want: micros},
		"nanoseconds":               {column: times, cells: []table.Cell{{Kind: table.Instant, Time: 2001}}, want: nanos},
	} {
		if got := settledType(t, c.column, c.cells); got != c.want {
			t.Errorf("%s: got type %d, want %d", name, got, c.want)
		}
	}
}

func TestPinnedTypesGoByMeaning(t *testing.T) {
	for _, c := range []struct {
		pinned Type
		text   string
		want   []byte // nil for a data error
	}{
		{pinned: Int, text: "2.0", want: []byte{levelPresent, 2, 0, 0, 0, 0, 0, 0, 0}},
		{pinned: Int, text: "2.5"},
		{pinned: Bool, text: "TRUE", want: []byte{levelPresent, 1}},
		{pinned: Bool, text: "0", want: []byte{levelPresent, 0}},
		{pinned: Bool, text: "2"},
		{pinned: Float, text: "true"},
		{pinned: String, text: "\xff"},
	} {
		format := must(New(oneColumn(table.Column{}), Options{Pinned: map[int]Type{0: c.pinned}, Budget: ampleBudget()}))
		got, err := format.NewEncoder().Append(nil, nil, []table.Cell{cellOf(table.String, c.text)})
		if c.want == nil && fault.KindOf(err) != fault.KindData || c.want != nil && !bytes.Equal(got, c.want) {
			t.Errorf("%q as type %d gives %v, %v", c.text, c.pinned, got, err)
		}
	}
}

func TestKeptFilesFixTheTypes(t *testing.T) {
	keptAs := func(typed Type) []table.Column {
		return []table.Column{{Name: "v", Leaf: &parquetrow.Node{Element: newElement("v", typed, false)}}}
	}
	options := Options{Budget: ampleBudget()}
	encoder := must(NewBeside(oneColumn(table.Column{Kind: table.NumberColumn}), options, keptAs(Int))).NewEncoder()
	got, err := encoder.Append(nil, nil, []table.Cell{cellOf(table.Number, "2.0")})
	if err != nil || !bytes.Equal(got, []byte{levelPresent, 2, 0, 0, 0, 0, 0, 0, 0}) {
		t.Errorf("2.0 gives %v, %v", got, err)
	}
	if _, err := encoder.Append(nil, nil, []table.Cell{cellOf(table.Number, "2.5")}); fault.KindOf(err) != fault.KindData {
		t.Errorf("2.5 gives %v", err)
	}
	if CheckTypes(keptAs(Int), keptAs(Int)) != nil || fault.KindOf(CheckTypes(keptAs(Int), keptAs(Float))) != fault.KindData {
		t.Error("CheckTypes does not tell integers from floats")
	}
}
