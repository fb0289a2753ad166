package table

import (
	"math"
	"math/bits"

	"tsthin/internal/number"
	"tsthin/internal/simd"
)

// Summary describes one column's points in some rows that are in time order. It gives their mean and their bounding box, so
// that a reducer need not look at each point. The zero Summary describes no points.
type Summary struct {
	HasPoint bool // some cell is not null, though it may not be finite

	// The other fields cover only the finite points.
	Count       int64
	TimeSum     number.Wide
	Sum         float64 // rounded at each step, in no fixed order
	Low, High   float64
	First, Last RowTime // the rows with the least and the greatest time; of equal times, the first row
}

// RowTime is the number of a row and its time.
type RowTime struct{ Row, Time int64 }

// IsFlat reports whether all finite points have one value. It is false for big integers, whose residuals may differ.
func (s *Summary) IsFlat() bool { return s.Low == s.High && math.Abs(s.Low) < number.ExactFloats }

// Set makes s the summary of some points. Their rows are numbered from firstRow.
func (s *Summary) Set(firstRow int64, times []int64, values []float64) {
	if !s.setQuickly(times, values) {
		s.setFromFinite(times, values)
	}
	if s.Count == 0 {
		return
	}
	first := 0
	for !number.IsFinite(values[first]) {
		first++
	}
	last := len(values) - 1
	for !number.IsFinite(values[last]) {
		last--
	}
	for i := last - 1; i >= first && times[i] == times[last]; i-- {
		if number.IsFinite(values[i]) {
			last = i
		}
	}
	s.First = RowTime{Row: firstRow + int64(first), Time: times[first]}
	s.Last = RowTime{Row: firstRow + int64(last), Time: times[last]}
}

// setQuickly sets the sums and bounds with a vector kernel. It returns false and changes nothing unless there is a finite
// point, the values have a finite sum, and the times are so close that their distances from the first add up within 64 bits.
func (s *Summary) setQuickly(times []int64, values []float64) bool {
	if len(times) == 0 || bits.Len64(uint64(times[len(times)-1]-times[0]))+bits.Len(uint(len(times))) > 63 {
		return false
	}
	var totals simd.Totals
	simd.Total(&totals, times, values)
	count := totals.Count
	if count == 0 || !number.IsFinite(totals.Sum) {
		return false
	}
	distances := totals.TimeSum - count*times[0]
	s.HasPoint = true
	s.Count = count
	s.Sum = totals.Sum
	s.TimeSum = number.WideOf(times[0]).Mul(number.WideOf(count)).Add(number.WideOf(distances))
	s.Low, s.High = totals.Low, totals.High
	return true
}

// setFromFinite is the slow alternative to setQuickly, and works for any points.
func (s *Summary) setFromFinite(times []int64, values []float64) {
	*s = Summary{Low: math.Inf(1), High: math.Inf(-1)}
	for i, value := range values {
		s.HasPoint = s.HasPoint || !number.IsNull(value)
		if number.IsFinite(value) {
			s.Count++
			s.Sum += value
			s.TimeSum = s.TimeSum.Add(number.WideOf(times[i]))
			s.widen(value, value)
		}
	}
}

// widen extends Low and High to include two values. It avoids the built-in min and max,
// which spend time on NaN and signed zeros.
func (s *Summary) widen(low, high float64) {
	if low < s.Low {
		s.Low = low
	}
	if high > s.High {
		s.High = high
	}
}

// Merge takes in the summary of the rows that follow.
func (s *Summary) Merge(later *Summary) {
	switch {
	case later.Count == 0:
		s.HasPoint = s.HasPoint || later.HasPoint
	case s.Count == 0:
		*s = *later
	default:
		s.Count += later.Count
		s.Sum += later.Sum
		s.TimeSum = s.TimeSum.Add(later.TimeSum)
		s.widen(later.Low, later.High)
		if later.Last.Time > s.Last.Time {
			s.Last = later.Last
		}
	}
}

// SummaryRows is how many rows one entry of Summaries covers.
const SummaryRows = 128

// Summaries has a list for each column of Numbers in some Rows. Entry i of a list covers the SummaryRows rows from
// i*SummaryRows on; leftover rows at the end have no entry. An entry means nothing unless its rows are of one series,
// and in time order.
type Summaries [][]Summary

// Reset drops all summaries, and keeps their memory.
func (s *Summaries) Reset(columns int) {
	*s = Resize(*s, columns)
	for column, list := range *s {
		(*s)[column] = list[:0]
	}
}

// Extend adds the summaries that a column lacks, and returns all that it has.
func (s Summaries) Extend(rows *Rows, column int) []Summary {
	list := s[column]
	for lo := len(list) * SummaryRows; lo+SummaryRows <= rows.Len; lo += SummaryRows {
		hi := lo + SummaryRows
		list = append(list, Summary{})
		list[len(list)-1].Set(int64(lo), rows.Times[lo:hi], rows.Numbers[column].Floats[lo:hi])
	}
	s[column] = list
	return list
}
