package series

import (
	"slices"

	"tsthin/internal/table"
)

// Tracker follows the latest row of each series of a lane, from batch to batch. Within a batch
// it only notes the row's index. It copies the row's place once, when the batch ends.
type Tracker struct {
	latest  table.BySeries[LatestRow]
	touched []int32 // the series whose latest row is in the current batch
}

// LatestRow is what a Tracker knows of a series.
type LatestRow struct {
	Time     int64
	location location
	isMerged bool        // the row has absorbed a duplicate in the current batch, and is in Gate.packed
	index    int32       // set while the row is in the current batch
	place    table.Place // set once it is in an earlier batch
}

// location says where a series' latest row is.
type location uint8

const (
	noRowYet location = iota
	inCurrentBatch
	inEarlierBatch
)

// Exists reports whether the series has had a row.
func (l *LatestRow) Exists() bool { return l.location != noRowYet }

// Place returns where the row stands in the input. rows is the current batch, or nil between batches.
func (l *LatestRow) Place(rows *table.Rows) table.Place {
	if l.location == inCurrentBatch {
		return rows.Place(int(l.index))
	}
	return l.place
}

// At returns the latest row of a series. The pointer stays valid.
func (t *Tracker) At(series int32) *LatestRow { return t.latest.At(series) }

// Len returns one more than the highest series number that was asked for.
func (t *Tracker) Len() int32 { return t.latest.Len() }

// Advance makes the i-th row of the current batch the latest of its series. latest is what At returned for that series.
func (t *Tracker) Advance(latest *LatestRow, series int32, rows *table.Rows, i int32) {
	if latest.location != inCurrentBatch {
		latest.location = inCurrentBatch
		t.touched = append(t.touched, series)
	}
	latest.Time = rows.Times[i]
	latest.index = i
}

// advanceWhileRising calls Advance, in effect, for the last row of each run. It stops at the first run whose times
// do not rise strictly from its series' latest time, and returns how many runs came before that one.
func (t *Tracker) advanceWhileRising(rows *table.Rows, runs []table.Run) int {
	times := rows.Times
	// The branch in Advance cannot be predicted. So here every series is written to touched, but count only moves past a new one.
	count := len(t.touched)
	touched := slices.Grow(t.touched, len(runs))[:count+len(runs)]
	done := 0
	for ; done < len(runs); done++ {
		run := &runs[done]
		latest := t.latest.At(run.Series)
		if !run.Rising || times[run.From] <= latest.Time && latest.Exists() {
			break
		}
		touched[count] = run.Series
		if latest.location != inCurrentBatch {
			count++
		}
		latest.location = inCurrentBatch
		latest.Time = times[run.To-1]
		latest.index = run.To - 1
	}
	t.touched = touched[:count]
	return done
}

// EndBatch must be called before the current batch is reused. It calls save, unless that is nil,
// with each series that has advanced and the index of its latest row, so that the caller can copy more of the row.
func (t *Tracker) EndBatch(rows *table.Rows, save func(series int32, i int)) {
	for _, series := range t.touched {
		latest := t.latest.At(series)
		latest.location = inEarlierBatch
		latest.place = rows.Place(int(latest.index))
		if save != nil {
			save(series, int(latest.index))
		}
	}
	t.touched = t.touched[:0]
}
