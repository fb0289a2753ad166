package series

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"tsthin/internal/number"
	"tsthin/internal/table"
)

// Case is one instance of a finding: a row, and the earlier row of its series that it is measured against.
// For a gap that starts at --from or ends at --to, both places are those of its one row.
type Case struct {
	Key             []byte
	Place, Other    table.Place
	Time, OtherTime int64
}

// Finding counts cases, and keeps those that come first in the input.
type Finding struct {
	Count int64
	First []Case
}

// FewCases is how many cases of a finding are kept.
const FewCases = 5

// ComparePlaces orders cases as the input does.
func ComparePlaces(a, b Case) int {
	return cmp.Or(cmp.Compare(a.Place.Part, b.Place.Part), cmp.Compare(a.Place.Line, b.Place.Line))
}

// Add counts a case.
func (f *Finding) Add(c Case) {
	f.Count++
	if at, _ := slices.BinarySearchFunc(f.First, c, ComparePlaces); at < FewCases {
		f.First = slices.Insert(f.First, at, c)
		f.First = f.First[:min(len(f.First), FewCases)]
	}
}

// Audit reports what the gate would refuse. Backward is right for rows
// as they come; the other findings are right only if it counts none.
type Audit struct {
	Gap      int64  // negative for none
	From, To *int64 // if set, a series is expected to reach them

	Backward, Duplicates, Conflicts, Gaps Finding

	// Steps are counted by their leading bits, which tells their median to within 1%.
	steps [64 << stepBits]struct{ count, least uint64 }
}

const stepBits = 7

// UsualStep returns the median step forward, or zero if there is none.
func (a *Audit) UsualStep() uint64 {
	var total, below uint64
	for _, bin := range a.steps {
		total += bin.count
	}
	for _, bin := range a.steps {
		if below += bin.count; bin.count > 0 && 2*below >= total {
			return bin.least
		}
	}
	return 0
}

func (a *Audit) countSteps(step, count uint64) {
	bin := &a.steps[min(math.Float64bits(float64(step))>>(52-stepBits)-1023<<stepBits, uint64(len(a.steps)-1))]
	if bin.count == 0 || step < bin.least {
		bin.least = step
	}
	bin.count += count
}

// Auditor is the audit of one series.
type Auditor struct {
	Key   []byte
	place table.Place      // of the latest row
	first *table.RowBuffer // the first row with the latest time
}

// Feed takes the series' next rows.
func (s *Auditor) Feed(a *Audit, run *table.Rows) {
	earliest, at, i := run, 0, 1
	if s.first != nil {
		earliest, i = &s.first.Rows, 0
	}
	latest := earliest.Times[0]
	if s.first == nil && a.From != nil {
		s.measureEnd(a, run.Place(0), *a.From, latest)
	}
	var step, repeats uint64
	for ; i < run.Len; i++ {
		t := run.Times[i]
		forward := uint64(t - latest)
		switch {
		case t == latest:
			c := Case{Key: s.Key, Place: run.Place(i), Other: earliest.Place(at), Time: t, OtherTime: t}
			a.Duplicates.Add(c)
			if !sameCells(earliest, at, run, i) {
				a.Conflicts.Add(c)
			}
			continue
		case t < latest:
			a.Backward.Add(s.stepTo(run, i, latest))
		case a.Gap >= 0 && forward > uint64(a.Gap):
			a.Gaps.Add(s.stepTo(run, i, latest))
		}
		if t > latest && forward != step && repeats > 0 {
			a.countSteps(step, repeats)
			repeats = 0
		}
		if t > latest {
			step, repeats = forward, repeats+1
		}
		earliest, at, latest = run, i, t
	}
	if s.place = run.Place(run.Len - 1); repeats > 0 {
		a.countSteps(step, repeats)
	}
	if earliest == run {
		if s.first == nil {
			s.first = new(table.RowBuffer)
		}
		s.first.Reset(len(run.Numbers), len(run.Texts))
		s.first.Append(run, at, at+1)
	}
}

// Finish follows the series' last row.
func (s *Auditor) Finish(a *Audit) {
	if s.first != nil && a.To != nil {
		s.measureEnd(a, s.place, s.first.Times[0], *a.To)
	}
}

// measureEnd takes the stretch between a bound and the row nearest to it.
func (s *Auditor) measureEnd(a *Audit, place table.Place, from, to int64) {
	if a.Gap >= 0 && uint64(to-from) > uint64(a.Gap) {
		a.Gaps.Add(Case{Key: s.Key, Place: place, Other: place, Time: to, OtherTime: from})
	}
}

func (s *Auditor) stepTo(run *table.Rows, i int, from int64) Case {
	c := Case{Key: s.Key, Place: run.Place(i), Other: s.place, Time: run.Times[i], OtherTime: from}
	if i > 0 {
		c.Other = run.Place(i - 1)
	}
	return c
}

func sameCells(a *table.Rows, i int, b *table.Rows, j int) bool {
	for c := range a.Numbers {
		x, y := a.Numbers[c].At(i), b.Numbers[c].At(j)
		if x != y && (!math.IsNaN(x.Float) || !math.IsNaN(y.Float) || number.IsNull(x.Float) != number.IsNull(y.Float)) {
			return false
		}
	}
	for c := range a.Texts {
		if a.Texts[c].IsNull(i) != b.Texts[c].IsNull(j) || !bytes.Equal(a.Texts[c].At(i), b.Texts[c].At(j)) {
			return false
		}
	}
	return true
}
