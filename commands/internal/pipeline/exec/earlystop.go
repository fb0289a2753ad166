package exec

import (
	"errors"
	"math"
	"slices"

	"tsthin/internal/table"
	"tsthin/windowing/series"
)

// A pass with a single lane can stop early, as it does for sample --first. That takes these steps:
//
//  1. The visitor has had enough, somewhere within a batch. The bad rows up to that point count, and later ones do not.
//     Only the visitor knows the point, so it checks those bad rows itself (checkBadRowsBefore). Then it returns table.ErrStop.
//  2. Usually the lane passes ErrStop on (tryToStop). The reading then ends, without a call of CheckBadRows for that batch.
//  3. But the visitor may have taken a fold: a row in the hour that daylight saving repeats. Only later rows can show
//     which of its two times is right. In that case the lane goes on stamping rows, without visiting them, until one shows it.
//  4. While the lane reads on, a bad row that cannot be skipped fails the job, since the reading would end with
//     the fold unresolved. So CheckBadRows is still called. The rows that can be skipped are first removed from b.Bad,
//     so that those after the stop are not counted as skipped.

// checkBadRowsBefore calls check as if the batch had only the bad rows that come before the last kept row.
// kept is in rising order. Like BadRow.Row, it numbers the rows as they were read, before grouping.
// It is empty only if the reducer wanted no row at all.
func checkBadRowsBefore(b *table.Batch, kept []int32, check func(*table.Batch) error) error {
	isAfterLastKept := func(bad table.BadRow) bool { return len(kept) == 0 || bad.Row > kept[len(kept)-1] }
	all := b.Bad
	b.Bad = slices.DeleteFunc(slices.Clone(all), isAfterLastKept)
	err := check(b)
	b.Bad = all
	return err
}

// lastUsedPosition returns the position of the last kept row in the batch where the visitor stopped.
// A reducer stops on a row that it has just kept. Other visitors, such as those that explain a fault, keep no rows.
// Where they stopped is not known, so all rows count as used.
func lastUsedPosition(b *table.Batch, lane int) int64 {
	if len(b.Kept) == 0 || len(b.Kept[lane]) == 0 {
		return math.MaxInt64
	}
	kept := b.Kept[lane]
	return b.Source.Position(int(kept[len(kept)-1]))
}

// blamesUnusedRow reports whether err is about a row that comes after the visitor's stop.
// The whole batch is stamped before it is visited, so the stamper may have found such a fault.
func (s *laneState) blamesUnusedRow(err error) bool {
	row, isOfRow := errors.AsType[*table.RowError](err)
	return isOfRow && s.hasEnough && row.Position > s.lastUsed
}

// unresolvedFold returns the fault of the first fold that is not resolved yet, if the visitor has used its row.
func (s *laneState) unresolvedFold() error {
	err := s.stamper.UnresolvedFold()
	if s.blamesUnusedRow(err) {
		return nil
	}
	return err
}

// tryToStop is called for each batch once the visitor has had enough. It returns table.ErrStop if the times
// of the visited rows are certain, and nil if the reading must go on to make them so.
func (s *laneState) tryToStop(stampErr error) error {
	// A stamping fault still counts if it shows that a visited row got the wrong time.
	fault, isFault := errors.AsType[*series.StampError](stampErr)
	if isFault && fault.BlamesEarlierRow() && !s.blamesUnusedRow(fault) {
		return stampErr
	}
	if s.unresolvedFold() == nil {
		return table.ErrStop
	}
	// The visitor took a row from the hour that daylight saving repeats. Only a later step back of the times
	// can show which of the two hours it was. So the reading goes on, unless a stamping fault is in the way.
	return stampErr // This is usually nil.
}

// isReadingOnForFold reports whether a pass is in step 3. It is called after a batch that has not ended the reading.
// If the visitor has had enough by then, only an unresolved fold can have kept the reading going.
func isReadingOnForFold(states []laneState) bool { return len(states) == 1 && states[0].hasEnough }
