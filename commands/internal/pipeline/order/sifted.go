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

// A reducer that has a sieve needs only a few of the rows, so only those are sorted. Of the others,
// just the time and the series are sorted, and only to make sure that no series has a time twice.

// ErrCannotSift ends the sifting when all rows have to be sorted after all.
var ErrCannotSift = errors.New("a sieve is full, or there are duplicates")

// SiftedRows sorts the rows that the sieves keep. It is filled by a pass with one lane for each sieve.
type SiftedRows struct {
	*Sorted
	lanes []siftingLane
	times *spill.Sorter // the time and series of every row; nil if duplicates are kept
	kept  []int32
	runs  []table.Run
	err   error // of adding the kept rows
}

type siftingLane struct {
	sieve   algo.Sieve
	times   spill.Builder
	dropped int64
}

// NewSiftedRows takes over an empty Sorted. Any duplicate is an ErrCannotSift, unless they are all kept.
func NewSiftedRows(sorted *Sorted, sieves []algo.Sieve, keepsDuplicates bool) *SiftedRows {
	s := &SiftedRows{Sorted: sorted}
	for _, sieve := range sieves {
		s.lanes = append(s.lanes, siftingLane{sieve: sieve})
	}
	if !keepsDuplicates {
		options := sorted.SorterOptions
		options.KeepsTiesTogether = true
		s.times = spill.NewSorter(sorted.ctx, options)
	}
	return s
}

// Visit is the Visitor of the pass.
func (s *SiftedRows) Visit(lane int, b *table.Batch, runs []table.Run) error {
	own := &s.lanes[lane]
	kept, fits := own.sieve.Sift(b.Sifted[lane][:0], &b.Rows, runs)
	b.Sifted[lane] = kept
	if !fits {
		return ErrCannotSift
	}
	own.dropped += countRows(runs) - int64(len(kept))
	if s.times == nil {
		return nil
	}
	for _, run := range runs {
		series := uint32(int(run.Series)*len(s.lanes) + lane)
		for _, t := range b.Times[run.From:run.To] {
			own.times.Add(spill.Key{Major: t, Minor: series}, nil)
		}
	}
	if own.times.Size() < int64(s.times.StretchSize/4) {
		return nil
	}
	// Duplicates are caught here too, since the sorter keeps equal keys in one stretch and must not get very many.
	if own.times.HasTies() {
		return ErrCannotSift
	}
	return s.times.Add(own.times.Segment())
}

// BeforeLanes is for exec.Pass. Once all lanes have sifted a batch, it adds the rows that they kept to the sort.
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
	for _, own := range b.Sifted {
		s.kept = append(s.kept, own...)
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

// End takes the result of the pass, looks for duplicates, and gives back the memory of the times.
func (s *SiftedRows) End(passErr error) error {
	err := cmp.Or(passErr, s.err)
	if s.times == nil {
		return err
	}
	defer s.times.Close()
	for i := range s.lanes {
		err = cmp.Or(err, s.times.Add(s.lanes[i].times.Segment()))
	}
	if err != nil {
		return err
	}
	var group errgroup.Group
	stretches := s.times.Stretches()
	for some := range slices.Chunk(stretches, len(stretches)/min(s.Threads, maxInFlight)+1) {
		group.Go(func() error { return s.refuseDuplicates(some) })
	}
	return group.Wait()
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
