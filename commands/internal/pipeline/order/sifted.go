package order

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"tsthin/algo"
	"tsthin/internal/spill"
	"tsthin/internal/table"
)

// A reducer that has a sieve needs only a few of the rows, so only those are sorted.
// The gate never sees the others, so the sifting has to make sure that no series has a time twice.

// DuplicateCheck is a way to make sure that no series has a time twice.
type DuplicateCheck int

const (
	// NoCheck is for a job that keeps all duplicates.
	NoCheck DuplicateCheck = iota
	// CheckByFallingTimes is for input with the newest rows first. It tests that each time is below all earlier ones of its series.
	CheckByFallingTimes
	// CheckBySortingTimes is for any input. It sorts the time and the series of every row.
	CheckBySortingTimes
)

var (
	// ErrCannotSift ends the sifting when all rows have to be sorted after all.
	ErrCannotSift = errors.New("a sieve is full, or there are duplicates")
	// ErrNotFalling ends a sifting under CheckByFallingTimes whose times do not fall.
	ErrNotFalling = errors.New("the newest rows do not come first")
)

// SiftedRows sorts the rows that the sieves keep. It is filled by a pass with one lane for each sieve.
type SiftedRows struct {
	*Sorted
	lanes []siftingLane
	check DuplicateCheck
	times *spill.Sorter // only under CheckBySortingTimes
	kept  []int32       // reused by keptRuns
	runs  []table.Run   // reused by keptRuns
	err   error         // the first failure to add kept rows to the sort
}

type siftingLane struct {
	sieve   algo.Sieve
	dropped int64

	times  spill.Builder              // under CheckBySortingTimes
	latest table.BySeries[latestTime] // under CheckByFallingTimes
}

// latestTime is the time of the row that a series had last.
type latestTime struct {
	time   int64
	exists bool
}

// NewSiftedRows takes over an empty Sorted.
func NewSiftedRows(sorted *Sorted, sieves []algo.Sieve, check DuplicateCheck) *SiftedRows {
	s := &SiftedRows{Sorted: sorted, check: check}
	for _, sieve := range sieves {
		s.lanes = append(s.lanes, siftingLane{sieve: sieve})
	}
	if check == CheckBySortingTimes {
		options := sorted.SorterOptions
		options.KeepsTiesTogether = true
		s.times = spill.NewSorter(sorted.ctx, options)
	}
	return s
}

// Visit is the Visitor of the pass. It sifts a lane's runs, and checks them for duplicates. Lanes may call it concurrently.
func (s *SiftedRows) Visit(lane int, b *table.Batch, runs []table.Run) error {
	state := &s.lanes[lane]
	kept, fits := state.sieve.Sift(b.Sifted[lane][:0], &b.Rows, runs)
	b.Sifted[lane] = kept
	if !fits {
		return ErrCannotSift
	}
	state.dropped += int64(table.CountRows(runs) - len(kept))
	switch s.check {
	case CheckByFallingTimes:
		return state.checkFalling(b.Times, runs)
	case CheckBySortingTimes:
		return s.addTimes(lane, b.Times, runs)
	default:
		return nil
	}
}

func (l *siftingLane) checkFalling(times []int64, runs []table.Run) error {
	for _, run := range runs {
		latest := l.latest.At(run.Series)
		previous := *latest
		for _, t := range times[run.From:run.To] {
			if previous.exists && t >= previous.time {
				return ErrNotFalling
			}
			previous = latestTime{time: t, exists: true}
		}
		*latest = previous
	}
	return nil
}

// addTimes gives the time and the series of each row to the sorter of times, where duplicates will have equal keys.
func (s *SiftedRows) addTimes(lane int, times []int64, runs []table.Run) error {
	state := &s.lanes[lane]
	for _, run := range runs {
		seriesID := uint32(int(run.Series)*len(s.lanes) + lane) // unique across lanes
		for _, t := range times[run.From:run.To] {
			state.times.Add(spill.Key{Major: t, Minor: seriesID}, nil)
		}
	}
	if state.times.Size() < int64(s.times.StretchSize/4) {
		return nil
	}
	// Duplicates are caught here too, since the sorter keeps equal keys in one stretch and must not get very many.
	if state.times.HasTies() {
		return ErrCannotSift
	}
	return s.times.Add(state.times.Segment())
}

// BeforeLanes is for exec.Pass. It returns the function to call once all lanes have sifted the batch,
// which adds the rows that they kept to the sort.
func (s *SiftedRows) BeforeLanes(b *table.Batch) (func(succeeded bool), error) {
	b.Sifted = table.Resize(b.Sifted, len(s.lanes))
	return func(succeeded bool) {
		if succeeded {
			s.err = cmp.Or(s.err, s.Add(0, b, s.keptRuns(b)))
		}
	}, nil
}

// keptRuns puts the kept rows back in input order, which grouping has changed.
func (s *SiftedRows) keptRuns(b *table.Batch) []table.Run {
	s.kept = s.kept[:0]
	for _, laneRows := range b.Sifted {
		s.kept = append(s.kept, laneRows...)
	}
	slices.SortFunc(s.kept, func(x, y int32) int { return cmp.Compare(b.Index[x], b.Index[y]) })
	s.runs = s.runs[:0]
	for _, row := range s.kept {
		s.runs = appendRun(s.runs, row, row+1)
	}
	return s.runs
}

// Dropped counts the rows that the sieves did not keep.
func (s *SiftedRows) Dropped() (rows int64) {
	for i := range s.lanes {
		rows += s.lanes[i].dropped
	}
	return rows
}

// FinishCheck follows a pass that has succeeded. It returns ErrCannotSift if a series has some time twice.
func (s *SiftedRows) FinishCheck() error {
	if s.err != nil || s.times == nil {
		return s.err
	}
	for i := range s.lanes {
		if err := s.times.Add(s.lanes[i].times.Segment()); err != nil {
			return err
		}
	}
	var group errgroup.Group
	stretches := s.times.Stretches()
	for share := range slices.Chunk(stretches, len(stretches)/min(s.Threads, maxInFlight)+1) {
		group.Go(func() error { return s.refuseDuplicates(share) })
	}
	return group.Wait()
}

// CloseCheck gives back the memory that the check for duplicates has taken.
func (s *SiftedRows) CloseCheck() {
	if s.times != nil {
		s.times.Close()
	}
}

func (s *SiftedRows) refuseDuplicates(stretches []*spill.Stretch) error {
	var records spill.Records
	for _, stretch := range stretches {
		if err := cmp.Or(context.Cause(s.ctx), stretch.Read(&records)); err != nil {
			return err
		}
		if records.HasTies() {
			return ErrCannotSift
		}
	}
	return nil
}
