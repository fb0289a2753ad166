package measure

import (
	"math"
	"slices"
	"testing"

	"tsthin/internal/table"
)

func compare(t *testing.T, original, kept []row) (*Comparison, *Reduced) {
	span := table.Range{From: original[0].time, Last: original[len(original)-1].time}
	reduced := new(Reduced)
	feed(t, seeded(1), kept, reduced.NewReducer(newLane(span)))
	comparison := &Comparison{Width: 5, ReadReduced: func() (*Reduced, error) { return reduced, nil }}
	feed(t, seeded(2), original, comparison.NewReducer(newLane(span)))
	return comparison, reduced
}

func valuesInTurn(values ...float64) []row {
	var rows []row
	for i, value := range values {
		rows = append(rows, row{time: int64(i), value: value})
	}
	return rows
}

func TestALostSpikeShowsInEveryFigure(t *testing.T) {
	original := valuesInTurn(0, 0, 4, 0, 0)
	comparison, _ := compare(t, original, []row{original[0], original[4]})
	loss := comparison.Pairs[0].Loss(0, 5, 2)
	// The spike inks the upper pixel of its column and not the lower, of which the level line inks all five.
	if loss.Deviation.Max() != 4 || loss.Deviation.RMS() != math.Sqrt(16.0/5) || !loss.LostExtremes || loss.PixelError() != 2.0/6 {
		t.Errorf("the loss is %+v", loss)
	}
	comparison, _ = compare(t, original, original)
	if loss := comparison.Pairs[0].Loss(0, 5, 2); loss.Deviation.Max() != 0 || loss.LostExtremes || loss.PixelError() != 0 {
		t.Errorf("a copy loses %+v", loss)
	}
}

func TestDistancesFromALine(t *testing.T) {
	line := trace{times: []int64{10, 15, 20, 20, 30}, values: table.Numbers{Floats: []float64{0, math.NaN(), 10, 14, 4}}}
	for point, want := range map[Point]float64{
		{Time: 0, Value: 3}:   3, // level before its start
		{Time: 15, Value: 7}:  2,
		{Time: 20, Value: 12}: 0, // on the vertical piece
		{Time: 20, Value: 17}: 3,
		{Time: 20, Value: 9}:  1,
		{Time: 25, Value: 0}:  9,
		{Time: 99, Value: 5}:  1,
	} {
		g := newGauge(line)
		g.measure([]int64{point.Time}, table.Numbers{Floats: []float64{point.Value}})
		if got := g.Max(); got != want {
			t.Errorf("%v is %v from the line, want %v", point, got, want)
		}
	}
}

func TestSeriesThatOneSideLacks(t *testing.T) {
	original := []row{{series: 0, value: 1}, {series: 1, value: 1}, {series: 2, value: null}}
	comparison, reduced := compare(t, original, []row{{series: 0, value: 1}, {series: 3, value: 1}})
	var lost []int
	for _, pair := range comparison.Pairs {
		lost = append(lost, pair.LostColumn())
	}
	if unpaired := comparison.Unpaired(reduced); !slices.Equal(lost, []int{-1, 0, -1}) || !slices.Equal(unpaired, []string{"3"}) {
		t.Errorf("the lost columns are %v, and the unpaired series %q", lost, unpaired)
	}
}

func TestRMSNeitherOverflowsNorVanishes(t *testing.T) {
	for _, spike := range []float64{1e200, 1e-200, math.MaxFloat64} {
		original := valuesInTurn(0, spike, 0, 0)
		comparison, _ := compare(t, original, []row{original[0], original[3]})
		var overall Loss
		overall.Include(comparison.Pairs[0].Loss(0, 5, 2))
		if got := overall.Deviation.RMS(); math.Abs(got/spike-0.5) > 1e-15 {
			t.Errorf("a spike of %v among four points has an RMS of %v", spike, got)
		}
	}
}
