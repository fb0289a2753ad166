package measure

import (
	"bytes"
	"math"

	"tsthin/algo"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/windowing/series"
)

// Audit is what is wrong with the times of some series. Backward is right for rows in any order.
// The other findings are right only if it counts none.
type Audit struct {
	Backward   Finding // rows whose time is before that of the row above
	Duplicates Finding // rows with the time of the row above
	Conflicts  Finding // the duplicates whose cells differ from the first row with that time
	Gaps       Finding

	steps stepHistogram
}

// UsualStep returns the median step forward to within 1%, or zero if there is none.
func (a *Audit) UsualStep() uint64 { return a.steps.median() }

func (a *Audit) merge(other *Audit) {
	a.Backward.merge(other.Backward)
	a.Duplicates.merge(other.Duplicates)
	a.Conflicts.merge(other.Conflicts)
	a.Gaps.merge(other.Gaps)
	a.steps.merge(&other.steps)
}

// auditor audits the series of one lane.
type auditor struct {
	audit    *Audit
	keys     algo.Series
	gap      uint64 // a longer step is a gap
	from, to *int64

	series      table.BySeries[auditedSeries]
	seriesCount int64
	touched     []int32         // the series that have a row in the current batch
	unpacked    table.RowBuffer // one row of an earlier batch

	// Most steps equal the one before, so a streak of them goes into the histogram at once.
	step, streak uint64
}

// auditedSeries is what the auditor knows of a series. It refers to the rows of
// the current batch by index, and copies what it needs of them when the batch ends.
type auditedSeries struct {
	hasRows bool
	time    int64 // of the latest row

	latest      int32 // the latest row, or inEarlierBatch
	latestPlace table.Place
	first       int32  // the first row with the latest time, or inEarlierBatch
	firstCells  []byte // that row, packed
}

const inEarlierBatch = -1

func (a *auditor) feed(rows *table.Rows, runs []table.Run) {
	for _, run := range runs {
		a.feedRun(rows, run)
	}
	for _, id := range a.touched {
		a.series.At(id).remember(rows)
	}
	a.touched = a.touched[:0]
}

func (a *auditor) feedRun(rows *table.Rows, run table.Run) {
	s := a.series.At(run.Series)
	if !s.hasRows || s.latest == inEarlierBatch {
		a.touched = append(a.touched, run.Series)
	}
	next := run.From
	if !s.hasRows {
		a.startSeries(s, run.Series, rows, next)
		next++
	}
	for i := next; i < run.To; i++ {
		t := rows.Times[i]
		switch {
		case t > s.time:
			step := uint64(t - s.time)
			if step != a.step {
				a.startStreak(step)
			}
			a.streak++
			if step > a.gap {
				a.audit.Gaps.add(a.stepCase(s, run.Series, rows, i))
			}
			s.first = i
		case t < s.time:
			a.audit.Backward.add(a.stepCase(s, run.Series, rows, i))
			s.first = i
		default:
			a.addDuplicate(s, run.Series, rows, int(i))
		}
		s.time = t
		s.latest = i
	}
}

func (a *auditor) startSeries(s *auditedSeries, id int32, rows *table.Rows, i int32) {
	a.seriesCount++
	*s = auditedSeries{hasRows: true, time: rows.Times[i], latest: i, first: i}
	if a.from != nil {
		a.measureEnd(id, rows.Place(int(i)), *a.from, s.time)
	}
}

// startStreak counts the streak that has ended.
func (a *auditor) startStreak(step uint64) {
	if a.streak > 0 {
		a.audit.steps.add(a.step, a.streak)
	}
	a.step = step
	a.streak = 0
}

// stepCase describes the step from a series' latest row to the i-th.
func (a *auditor) stepCase(s *auditedSeries, id int32, rows *table.Rows, i int32) series.Case {
	before := s.latestPlace
	if s.latest != inEarlierBatch {
		before = rows.Place(int(s.latest))
	}
	return series.Case{Key: a.keys.Key(id), Place: rows.Place(int(i)), Other: before, Time: rows.Times[i], OtherTime: s.time}
}

func (a *auditor) addDuplicate(s *auditedSeries, id int32, rows *table.Rows, i int) {
	firstRows, first := a.firstRow(s, rows)
	c := series.Case{Key: a.keys.Key(id), Place: rows.Place(i), Other: firstRows.Place(first), Time: s.time, OtherTime: s.time}
	a.audit.Duplicates.add(c)
	if !sameCells(firstRows, first, rows, i) {
		a.audit.Conflicts.add(c)
	}
}

// firstRow finds the first row with a series' latest time. It lasts until the next call.
func (a *auditor) firstRow(s *auditedSeries, rows *table.Rows) (*table.Rows, int) {
	if s.first != inEarlierBatch {
		return rows, int(s.first)
	}
	a.unpacked.Reset(len(rows.Numbers), len(rows.Texts))
	a.unpacked.Unpack(0, s.time, s.firstCells)
	return &a.unpacked.Rows, 0
}

// remember copies what is needed of the current batch, before it goes.
func (s *auditedSeries) remember(rows *table.Rows) {
	s.latestPlace = rows.Place(int(s.latest))
	s.latest = inEarlierBatch
	if s.first != inEarlierBatch {
		s.firstCells = rows.AppendCells(s.firstCells[:0], int(s.first))
		s.first = inEarlierBatch
	}
}

func (a *auditor) finish() {
	a.startStreak(0)
	if a.to == nil {
		return
	}
	for id := range a.series.Len() {
		if s := a.series.At(id); s.hasRows {
			a.measureEnd(id, s.latestPlace, s.time, *a.to)
		}
	}
}

// measureEnd looks for a gap between --from or --to and the row of a series that is nearest to it.
func (a *auditor) measureEnd(id int32, place table.Place, from, to int64) {
	if uint64(to-from) > a.gap {
		a.audit.Gaps.add(series.Case{Key: a.keys.Key(id), Place: place, Other: place, Time: to, OtherTime: from})
	}
}

func sameCells(a *table.Rows, i int, b *table.Rows, j int) bool {
	for c := range a.Numbers {
		if !sameNumber(a.Numbers[c].At(i), b.Numbers[c].At(j)) {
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

// sameNumber lets NaN equal NaN, and null equal null.
func sameNumber(x, y number.Number) bool {
	if math.IsNaN(x.Float) && math.IsNaN(y.Float) {
		return number.IsNull(x.Float) == number.IsNull(y.Float)
	}
	return x == y
}
