package measure

import (
	"math"
	"slices"
	"testing"

	"tsthin/internal/table"
)

func TestAZeroDoesNotHideTheLeastValueOfALogScale(t *testing.T) {
	plot := &Plot{Width: 1, Log: true}
	rows := valuesInTurn(5, null, 0, 0.01, -3, math.NaN(), 9, 5)
	feed(t, seeded(1), rows, plot.NewReducer(newLane(table.Range{From: 0, Last: 7})))
	want := []Point{{Time: 0, Value: 5}, {Time: 3, Value: 0.01}, {Time: 6, Value: 9}, {Time: 7, Value: 5}}
	if got := plot.Outlines[0].Envelopes[0].Line(0); !slices.Equal(got, want) {
		t.Errorf("the line is %v", got)
	}
	if got := plot.NotPositive[0].Envelopes[0].Times(); !slices.Equal(got, []int64{2}) {
		t.Errorf("the marks are at %v", got)
	}
}
