package measure

import (
	"bytes"
	"cmp"
	"slices"

	"tsthin/windowing/series"
)

// MaxCases is how many cases of a finding are kept.
const MaxCases = 5

// Finding counts the cases of one kind of fault, and keeps those that come first in the input.
type Finding struct {
	Count int64
	First []series.Case
}

// ComparePlaces orders cases as the input does. Rows that share a line, as in a JSON array, go by time and then by key.
func ComparePlaces(a, b series.Case) int {
	return cmp.Or(
		cmp.Compare(a.Place.Part, b.Place.Part), cmp.Compare(a.Place.Line, b.Place.Line),
		cmp.Compare(a.RowTime(), b.RowTime()), bytes.Compare(a.Key, b.Key),
	)
}

// add counts a case. Cases need not come in input order.
func (f *Finding) add(c series.Case) {
	f.Count++
	if index, _ := slices.BinarySearchFunc(f.First, c, ComparePlaces); index < MaxCases {
		f.First = slices.Insert(f.First, index, c)
		f.First = f.First[:min(len(f.First), MaxCases)]
	}
}

// merge adds the cases of another lane. The sort is stable, since one row can end two gaps.
func (f *Finding) merge(other Finding) {
	f.Count += other.Count
	f.First = append(f.First, other.First...)
	slices.SortStableFunc(f.First, ComparePlaces)
	f.First = f.First[:min(len(f.First), MaxCases)]
}
