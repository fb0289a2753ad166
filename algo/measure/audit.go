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
// The other findings are right only if Backward counts no row.
type Audit struct {
	Backward   Finding // rows whose time is before that of the row above
	Duplicates Finding // rows with the time of the row above
	Conflicts  Finding // the duplicates whose cells differ from the first row with that time
	Gaps       Finding // steps that are longer than Check.Gap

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

// auditor audits the series of one lane. Unlike a series.Gate, it drops no row, and goes on after a fault to count them all.
type auditor struct {
	audit    *Audit
	keys     algo.Series
	gap      uint64 // a longer step is a gap
	from, to *int64 // Check.From and Check.To

	latest      series.Tracker
	firsts      table.BySeries[firstRow]
	seriesCount int64
	unpacked    table.RowBuffer // one row of an earlier batch

	// Most steps equal the one before. So streak counts how often step has come in a row,
	// and the histogram gets them all at once.
	step, streak uint64
}

// firstRow is the first of the rows that have a series' latest time. Later rows with that time are compared with it.
type firstRow struct {
	index int32  // in the current batch, or inEarlierBatch
	cells []byte // the row, packed when its batch ended
}

const inEarlierBatch = -1

func (a *auditor) feed(rows *table.Rows, runs []table.Run) {
	for _, run := range runs {
		a.feedRun(rows, run)
	}
	a.latest.EndBatch(rows, func(id int32, _ int) {
		if first := a.firsts.At(id); first.index != inEarlierBatch {
			first.cells = rows.AppendCells(first.cells[:0], int(first.index))
			first.index = inEarlierBatch
		}
	})
}

func (a *auditor) feedRun(rows *table.Rows, run table.Run) {
	latest := a.latest.At(run.Series)
	first := a.firsts.At(run.Series)
	next := run.From
	if !latest.Exists() {
		a.startSeries(run.Series, rows, next)
		next++
	}
	for i := next; i < run.To; i++ {
		switch t := rows.Times[i]; {
		case t > latest.Time:
			step := uint64(t - latest.Time)
			if step != a.step {
				a.startStreak(step)
			}
			a.streak++
			if step > a.gap {
				a.audit.Gaps.add(a.stepCase(run.Series, rows, i))
			}
			first.index = i
		case t < latest.Time:
			a.audit.Backward.add(a.stepCase(run.Series, rows, i))
			first.index = i
		default:
			a.addDuplicate(first, run.Series, rows, int(i))
		}
		a.latest.Advance(latest, run.Series, rows, i)
	}
}

// startSeries takes the i-th row, which is the first of its series.
func (a *auditor) startSeries(id int32, rows *table.Rows, i int32) {
	a.seriesCount++
	a.latest.Advance(a.latest.At(id), id, rows, i)
	a.firsts.At(id).index = i
	if a.from != nil {
		a.findGapAtBound(id, series.FromBound, rows.Place(int(i)), *a.from, rows.Times[i])
	}
}

// startStreak adds the current streak to the histogram, and starts an empty one for another step.
func (a *auditor) startStreak(step uint64) {
	if a.streak > 0 {
		a.audit.steps.add(a.step, a.streak)
	}
	a.step = step
	a.streak = 0
}

// stepCase describes the step from a series' latest row to the i-th.
func (a *auditor) stepCase(id int32, rows *table.Rows, i int32) series.Case {
	latest := a.latest.At(id)
	return series.Case{
		Key: a.keys.Key(id), Place: rows.Place(int(i)), Time: rows.Times[i],
		Other: latest.Place(rows), OtherTime: latest.Time,
	}
}

func (a *auditor) addDuplicate(first *firstRow, id int32, rows *table.Rows, i int) {
	t := rows.Times[i]
	firstRows, firstIndex := a.locate(first, t, rows)
	c := series.Case{Key: a.keys.Key(id), Place: rows.Place(i), Time: t, Other: firstRows.Place(firstIndex), OtherTime: t}
	a.audit.Duplicates.add(c)
	if !sameCells(firstRows, firstIndex, rows, i) {
		a.audit.Conflicts.add(c)
	}
}

// locate returns rows that hold first, and its index among them. t is the time of first, and rows is the current batch.
// A row of an earlier batch is unpacked into a buffer, which lasts until the next call.
func (a *auditor) locate(first *firstRow, t int64, rows *table.Rows) (*table.Rows, int) {
	if first.index != inEarlierBatch {
		return rows, int(first.index)
	}
	a.unpacked.Reset(len(rows.Numbers), len(rows.Texts))
	a.unpacked.Unpack(0, t, first.cells)
	return &a.unpacked.Rows, 0
}

func (a *auditor) finish() {
	a.startStreak(0)
	if a.to == nil {
		return
	}
	for id := range a.latest.Len() {
		if latest := a.latest.At(id); latest.Exists() {
			a.findGapAtBound(id, series.ToBound, latest.Place(nil), latest.Time, *a.to)
		}
	}
}

// findGapAtBound looks for a gap between --from or --to and the row of a series that is nearest to it.
func (a *auditor) findGapAtBound(id int32, bound series.Bound, place table.Place, from, to int64) {
	if uint64(to-from) > a.gap {
		a.audit.Gaps.add(series.Case{Key: a.keys.Key(id), Place: place, Other: place, Time: to, OtherTime: from, Bound: bound})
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
