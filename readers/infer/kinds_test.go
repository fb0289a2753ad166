package infer

import (
	"testing"

	"tsthin/internal/table"
)

func TestKinds(t *testing.T) {
	for cells, want := range map[string]table.Column{
		"1|2":                   {Kind: table.NumberColumn, Integers: true},
		"1.5|NA|":               {Kind: table.NumberColumn, HasNulls: true},
		"1.5|oops":              {Kind: table.NumberColumn},
		"1.5|oops|again":        {Kind: table.TextColumn},
		"045|12":                {Kind: table.TextColumn, Integers: true, Numerals: true},
		"045|1.5":               {Kind: table.NumberColumn},
		`"1.5"|"2.5"`:           {Kind: table.TextColumn, Numerals: true},
		"true|FALSE":            {Kind: table.BoolColumn, Integers: true},
		"true|None":             {Kind: table.TextColumn, Integers: true, HasNulls: true},
		"2024-01-31|2024-02-01": {Kind: table.TimeColumn, Integers: true},
		"|":                     {Kind: table.NumberColumn, Integers: true, HasNulls: true, MayGetUnit: true},
	} {
		want.Name = "a"
		if got := newExample("a", cells).infer(t).Columns[0]; got != want {
			t.Errorf("%s gives %+v, want %+v", cells, got, want)
		}
	}
}

func TestFlagsDecideKinds(t *testing.T) {
	e := newExample("a;b", "x;off|y;off|1;1")
	e.flags.Numeric = []string{"a"}
	e.flags.Nulls = []string{"off"}
	schema := e.infer(t)
	if schema.Columns[0].Kind != table.NumberColumn || !schema.IsNamed[0] || schema.Columns[1].Kind != table.NumberColumn {
		t.Errorf("got %+v", schema.Columns)
	}
	if e.input.Columns[0].Kind != "" {
		t.Error("Infer changed its input")
	}
}

func TestDeclaredTextIsProbedOnlyForAllValues(t *testing.T) {
	e := newExample("a", `"1"|"2"`)
	e.input.Columns[0].Kind = table.TextColumn
	for _, allValues := range []bool{false, true} {
		e.needs.AllNumericColumns = allValues
		if got := e.infer(t).Columns[0].Numerals; got != allValues {
			t.Errorf("with AllNumericColumns %t, Numerals is %t", allValues, got)
		}
	}
}

func TestAnEmptyColumnTakesTheKindOfItsFirstCell(t *testing.T) {
	e := newExample("a;b;c", ";;|NA;;", "word;1;|2;word;")
	for _, wantNews := range []bool{true, false} {
		isNews, err := e.learned.FindKinds(t.Context(), e.sample, e.infer(t), e.flags, []int{0, 1, 2})
		if err != nil || isNews != wantNews {
			t.Fatalf("got %t, %v, want %t", isNews, err, wantNews)
		}
	}
	for column, want := range []table.Kind{table.TextColumn, table.NumberColumn, table.NumberColumn} {
		if got := e.infer(t).Columns[column].Kind; got != want {
			t.Errorf("column %d is %s, want %s", column, got, want)
		}
	}
}

func TestFolderColumns(t *testing.T) {
	for value, want := range map[string]table.Kind{"-7": table.NumberColumn, "07": table.TextColumn, "1.5": table.TextColumn} {
		if got := FolderColumn("k", []string{"1", "", value}); got.Kind != want || !got.HasNulls || !got.FromPath {
			t.Errorf("%s gives %+v, want %s", value, got, want)
		}
	}
}

func TestNulls(t *testing.T) {
	nulls := NewNulls([]string{"-999", "off"})
	for text, want := range map[string]bool{"": true, "n/a": true, "off": true, "-999.0": true, "OFF": false, "999": false} {
		if got := nulls.IsMissing([]byte(text)); got != want {
			t.Errorf("%q is missing: %t", text, got)
		}
	}
	if NewNulls([]string{"off", "-999"}).MayBeDate || !NewNulls([]string{"1970-01-01"}).MayBeDate {
		t.Error("only a number or a date may be a time")
	}
}

func TestOnlyMeasurementsHaveUnits(t *testing.T) {
	if !timed("time;v", "1;2").infer(t).MayHaveUnits {
		t.Error("a time and a number may have units")
	}
	if timed("time;event", "1;start").infer(t).MayHaveUnits {
		t.Error("a log of events has no units")
	}
	e := newExample("name;size", "a;1")
	e.needs.Time = table.TimeOptional
	if e.infer(t).MayHaveUnits {
		t.Error("a table with no time has no units")
	}
}

func TestRareNumbersMakeAColumnOfFewWordsNumeric(t *testing.T) {
	e := newExample("few;many;sensor_id;late", "Bad;a;x;a|Off;b;x;a|Bad;c;x;a|Bad;d;x;a", "Bad;1;1;1|7.5;1;1;b|8;1;1;c|9;1;1;d")
	schema := e.infer(t)
	watch := schema.NewWordWatch(schema.All())
	for _, block := range e.sample.files {
		block.fill(watch.Columns)
		tallies := make([]WordTally, len(watch.Columns))
		for i, column := range watch.Columns {
			tallies[i].Count(&block, column, block.Texts(i))
		}
		watch.Add(&block, tallies)
	}
	want := table.DoubtError{Topic: table.RareNumbers, Place: table.Place{Part: 1, Line: 1}, Column: 0, Value: "7.5"}
	if doubts := watch.Doubts(); len(doubts) != 1 || *doubts[0] != want || watch.IsAllText() {
		t.Fatalf("got %v", doubts)
	}
	e.learned.NoteValues(schema, 0)
	if got := e.infer(t).Columns[0].Kind; got != table.NumberColumn {
		t.Errorf("the column is %s", got)
	}
}
