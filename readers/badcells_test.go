package readers

import (
	"slices"
	"testing"

	"tsthin/internal/table"
)

func TestARowKeepsItsWeightiestFault(t *testing.T) {
	lightestFirst := []table.BadRow{
		{Problem: "value", InValue: true},
		{Problem: "time"},
		{Problem: "doubt", InValue: true, Doubt: new(table.DoubtError)},
	}
	for i, want := range lightestFirst {
		faults := slices.Clone(lightestFirst[:i+1])
		if got := oneFaultPerRow(faults); len(got) != 1 || got[0].Problem != want.Problem {
			t.Errorf("got %+v, want the %s", got, want.Problem)
		}
	}
}
