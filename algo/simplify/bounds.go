package simplify

import (
	"maps"
	"math"
	"math/big"
	"slices"
	"sync"

	"tsthin/algo"
	"tsthin/algo/measure"
	"tsthin/internal/number"
	"tsthin/internal/simd"
	"tsthin/internal/table"
)

// Bounds holds the bound of each column in each series. A bound that is not exactly a float is rounded down.
// The reducers of a survey fill in the percentages concurrently. The reducers of Settings only read them, after the survey.
type Bounds struct {
	columns      []algo.Column
	given        []measure.Bound
	withoutRange []float64 // the bounds of a series that was not surveyed

	mutex    sync.Mutex
	bySeries map[string][]float64 // by key
}

// NewBounds takes a bound for each column.
func NewBounds(columns []algo.Column, given []measure.Bound) *Bounds {
	b := &Bounds{columns: columns, given: given, bySeries: map[string][]float64{}}
	b.withoutRange = b.forRanges(make([]extremes, len(given)))
	return b
}

// NeedsSurvey reports whether a bound is a percentage, so that the reducers of NewSurvey have to see all rows first.
func (b *Bounds) NeedsSurvey() bool {
	return slices.ContainsFunc(b.given, func(bound measure.Bound) bool { return bound.IsPercentage })
}

func (b *Bounds) ofSeries(key []byte) []float64 {
	if bounds, isSurveyed := b.bySeries[string(key)]; isSurveyed {
		return bounds
	}
	return b.withoutRange
}

// forRanges returns the bound of each column, given the range of its values.
func (b *Bounds) forRanges(ranges []extremes) []float64 {
	bounds := make([]float64, len(ranges))
	for i, values := range ranges {
		bounds[i] = roundDown(b.given[i].Limit(values.least, values.greatest))
	}
	return bounds
}

func roundDown(x *big.Rat) float64 {
	nearest, _ := x.Float64()
	if !number.IsFinite(nearest) || new(big.Rat).SetFloat64(nearest).Cmp(x) > 0 {
		return math.Nextafter(nearest, 0)
	}
	return nearest
}

// extremes is the least and greatest finite value of a column. Both are zero until a finite value is found.
type extremes struct {
	least, greatest number.Number
	found           bool
}

func (e *extremes) widen(value number.Number) {
	if !number.IsFinite(value.Float) {
		return
	}
	if !e.found || value.Less(e.least) {
		e.least = value
	}
	if !e.found || e.greatest.Less(value) {
		e.greatest = value
	}
	e.found = true
}

func (e *extremes) widenAll(values table.Numbers) {
	least, greatest := simd.MinMax(values.Floats)
	if len(values.Residuals) == 0 && number.IsFinite(least) && number.IsFinite(greatest) {
		e.widen(number.Number{Float: least})
		e.widen(number.Number{Float: greatest})
		return
	}
	for i := range values.Floats {
		e.widen(values.At(i))
	}
}

// survey finds the range of each column in the series of one lane.
type survey struct {
	bounds *Bounds
	lane   *algo.Lane
	ranges table.BySeries[[]extremes]
}

// NewSurvey returns a reducer that writes no rows. It finds the ranges, and turns the percentages into bounds.
func (b *Bounds) NewSurvey(lane *algo.Lane) algo.Reducer { return &survey{bounds: b, lane: lane} }

func (s *survey) Feed(rows *table.Rows, runs []table.Run) error {
	const bytesPerSeries, bytesPerColumn = 96, 48
	columns := s.bounds.columns
	for _, run := range runs {
		ranges := s.ranges.At(run.Series)
		if *ranges == nil {
			size := int64(bytesPerSeries + bytesPerColumn*len(columns))
			if err := s.lane.Account.Require(size, "the range of so many series and columns"); err != nil {
				return err
			}
			*ranges = make([]extremes, len(columns))
		}
		for i, column := range columns {
			(*ranges)[i].widenAll(rows.Numbers[column.Index].Slice(int(run.From), int(run.To)))
		}
	}
	return nil
}

func (s *survey) Finish() error {
	found := map[string][]float64{}
	for id := range s.ranges.Len() {
		if ranges := *s.ranges.At(id); ranges != nil {
			found[string(s.lane.Series.Key(id))] = s.bounds.forRanges(ranges)
		}
	}
	s.bounds.mutex.Lock()
	defer s.bounds.mutex.Unlock()
	maps.Copy(s.bounds.bySeries, found)
	return nil
}

func (s *survey) Pending(int32) int64 { return table.NothingPending }
