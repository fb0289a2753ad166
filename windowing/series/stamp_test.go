package series

import (
	"slices"
	"testing"

	"tsthin/internal/table"
	"tsthin/internal/table/tabletest"
)

// unfold stamps a series on a clock that shows the readings from 100 up to 160 twice.
func unfold(readings []int64) ([]int64, error) {
	const hour = 60
	stamper := Stamper{Stamping: Stamping{ResolvesFolds: true}}
	var times []int64
	for i, reading := range readings {
		b := tabletest.NewBatch([]tabletest.Row{{Line: int64(i + 1), Time: reading}})
		if reading >= 100+hour {
			b.Times[0] += hour
		} else if reading >= 100 {
			b.Folds = []table.Fold{{Repeat: hour}}
		}
		if _, err := stamper.Stamp(b, []table.Run{{To: 1}}); err != nil {
			return nil, err
		}
		times = append(times, b.Times[0])
	}
	if fold := stamper.UnresolvedFold(); fold != nil {
		return nil, fold
	}
	return times, nil
}

func TestAStepBackSettlesTheRepeatedHour(t *testing.T) {
	for _, c := range []struct {
		name           string
		readings, want []int64 // nil if the series leaves it open
	}{
		{name: "once", readings: []int64{90, 100, 130, 100, 130, 160}, want: []int64{90, 100, 130, 160, 190, 220}},
		{name: "hourly", readings: []int64{40, 100, 100, 160}, want: []int64{40, 100, 160, 220}},
		{name: "never", readings: []int64{90, 100, 130, 160}},
		{name: "not before the end", readings: []int64{90, 100}},
		{name: "twice", readings: []int64{130, 120, 110}},
		{name: "also elsewhere", readings: []int64{90, 80, 130, 100}},
	} {
		got, err := unfold(c.readings)
		if (err != nil) != (c.want == nil) || err == nil && !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v and the error %v, want %v", c.name, got, err, c.want)
		}
	}
}

func TestASeriesStartsTheNextCycleWhenItStepsFarBack(t *testing.T) {
	const day = 24
	for _, c := range []struct {
		name             string
		series           []int32
		readings, cycles []int64
	}{
		{name: "midnight", series: []int32{0, 0, 0, 0}, readings: []int64{22, 23, 1, 0}, cycles: []int64{0, 0, 1, 1}},
		{name: "a new series joins", series: []int32{0, 0, 0, 1}, readings: []int64{10, 23, 1, 2}, cycles: []int64{0, 0, 1, 1}},
		{name: "or starts over", series: []int32{0, 0, 0, 1}, readings: []int64{10, 23, 1, 10}, cycles: []int64{0, 0, 1, 0}},
	} {
		var r rollover
		for i, reading := range c.readings {
			if got := r.advance(c.series[i], reading, day); int64(got) != c.cycles[i] {
				t.Errorf("%s: reading %d lies in cycle %d, want %d", c.name, i, got, c.cycles[i])
			}
		}
	}
}

func TestRowsAreNumberedWithinTheirSeries(t *testing.T) {
	stamper := Stamper{Stamping: Stamping{Numbered: true}}
	b := tabletest.NewBatch(make([]tabletest.Row, 4))
	_, err := stamper.Stamp(b, []table.Run{{To: 2}, {Series: 1, From: 2, To: 3}, {From: 3, To: 4}})
	if want := []int64{0, 1, 0, 2}; !slices.Equal(b.Times, want) || err != nil {
		t.Errorf("the times are %v, want %v: %v", b.Times, want, err)
	}
}
