package infer

import (
	"slices"
	"testing"

	"tsthin/internal/number"
	"tsthin/internal/table"
)

func TestMarksOfAFile(t *testing.T) {
	for rows, want := range map[string][]number.Mark{
		"1.5;2|2.5;3":              {number.BarePoint, number.BarePoint},
		"1,5;1.234|2,5;7":          {number.Comma, number.Comma},
		"1.5;1,234|2.5;7":          {number.Point, number.Point},
		"1,234,567;1|1,234;2":      {number.Point, number.BarePoint},
		"1,5;1|1;1|2;1":            {number.BareComma, number.BareComma},
		"1,5;2.5|2,5;3.5|1.234;1":  {number.Unclear, number.BarePoint},
		"1,5;2.5|2,5;3.5|3,5;4.25": {number.BareComma, number.BarePoint},
	} {
		if got := newExample("a;b", rows).infer(t).Marks[0].Columns; !slices.Equal(got, want) {
			t.Errorf("%s gives %v, want %v", rows, got, want)
		}
	}
}

func TestPointsAreNoThousandsBetweenCommaDelimiters(t *testing.T) {
	e := newExample("a", "1,5|2,5")
	e.input.Delimiters[0] = ','
	if got := e.infer(t).Marks[0].Columns[0]; got != number.BareComma {
		t.Errorf("got %v", got)
	}
}

func TestEachFileHasItsOwnMarks(t *testing.T) {
	marks := newExample("a", "1,5", "2,5", "1.5").infer(t).Marks
	if marks[0] != marks[1] || marks[1].Columns[0] != number.Comma || marks[2].Columns[0] != number.Point {
		t.Errorf("got %v, %v and %v", marks[0], marks[1], marks[2])
	}
}

func TestASurveyEndsTheDoubtAboutMarks(t *testing.T) {
	e := newExample("a", "1.234|1,5|2,5")
	e.sample.probeRows = 1
	stray := table.Cell{Kind: table.Untyped, Text: []byte("2.5")}
	if first := e.infer(t); !first.MayHideComma || !first.Marks[0].IsAssumed() || !first.Marks[0].IsInDoubt(stray, 0) {
		t.Errorf("the probe gives %+v", first.Marks[0])
	}
	if !e.learned.SurveyMarks() || e.learned.SurveyMarks() {
		t.Error("only the first call for a survey is news")
	}
	if final := e.infer(t); final.MayHideComma || final.Marks[0].Columns[0] != number.Comma || final.Marks[0].IsInDoubt(stray, 0) {
		t.Errorf("the survey gives %+v", final.Marks[0])
	}
}

func TestTheFlagDecidesTheMark(t *testing.T) {
	e := newExample("a", "1,5|2,5")
	e.flags.Decimal = number.Point
	if marks := e.infer(t).Marks[0]; marks.Columns[0] != number.Point || marks.IsAssumed() {
		t.Errorf("got %+v", marks)
	}
}
