package pipeline

import (
	"errors"

	"tsthin/algo"
	"tsthin/commands/internal/pipeline/exec"
	"tsthin/commands/internal/pipeline/layout"
	"tsthin/commands/internal/pipeline/order"
	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/windowing/series"
)

// sortedInput is the input in time order.
type sortedInput struct {
	source    exec.Source
	span      table.Range
	skipped   SkippedRows
	siftedOut int64 // how many rows a sieve has taken out
	close     func()
}

// sortInput sets findings.sorted, and brings the other findings into line with it.
func (d *driver) sortInput(p *attemptPlan) error {
	f := &d.findings
	var err error
	if d.stepBack != nil {
		// This fails if the step back suggests a forgotten --by, since sorting would then mix separate series.
		f.stepBackPlace, err = d.newExplainer(p).SortCause(d.stepBack, d.policy())
		if err != nil {
			return err
		}
	}
	f.sorted, err = d.sortInCheapestWay(p)
	if err != nil {
		return err
	}
	if f.census != nil {
		f.census.SetSpan(f.sorted.span)
	}
	if f.neighbours != nil {
		// resample --fill writes its last, empty windows in the order in which the series first appear.
		// The NeighbourSearch has noted that order for the unsorted input, so it has to be corrected.
		f.neighbours.RankSeriesAsSorted()
	}
	return nil
}

// sortInCheapestWay tries three ways to put the input in time order. The first two give up on input that does not suit them.
func (d *driver) sortInCheapestWay(p *attemptPlan) (*sortedInput, error) {
	sorted, err := d.sortLateRows(p)
	if errors.Is(err, order.ErrManyLate) {
		sorted, err = d.sortSiftedRows(p)
	}
	if errors.Is(err, order.ErrCannotSift) {
		sorted, err = d.sortAllRows(p)
	}
	return sorted, err
}

// sortingPass returns a strict pass that feeds a sort.
func (d *driver) sortingPass(p *attemptPlan, directories []series.Directory) (exec.Pass, *SkippedRows) {
	read := p.read
	read.FewRecords = false         // A sort may copy every record.
	read.WillConvertColumns = false // A sort writes no output.
	return d.strictPass(p, read, directories)
}

// sortLateRows sorts only the late rows, which are those that come after a row with a later time.
// It gives up with order.ErrManyLate if there are too many.
func (d *driver) sortLateRows(p *attemptPlan) (*sortedInput, error) {
	late := order.NewLateRows(d.newSorted(p, d.partialSortMemory()), d.options.thresholds().LateRows)
	firstPass, skipped := d.sortingPass(p, oneLane())
	if err := fillAndSeal(late.Sorted, func() error { return inInputOrder(firstPass).Run(late.Add) }); err != nil {
		return nil, err
	}
	// The other rows were not stored. So the sorted input is a second reading, with the late rows merged in.
	reread := func(visit func(lane int, b *table.Batch, runs []table.Run) error) error {
		secondPass, _ := d.sortingPass(p, oneLane())
		return inInputOrder(secondPass).Run(visit)
	}
	source := func(newPreparer func() table.Preparer, consume func(*table.Batch) error) error {
		return late.Interleave(reread, newPreparer, consume)
	}
	return &sortedInput{source: source, span: late.Span(), skipped: *skipped, close: late.Close}, nil
}

// sortSiftedRows sorts only the rows that the reducer may keep, as its algo.Sieve tells. It gives up with order.ErrCannotSift
// if the job cannot use a sieve, if the sieve outgrows its memory, or if the sifting finds a duplicate.
// The caller then sorts all rows. If there is a duplicate, the gate will see and report it.
func (d *driver) sortSiftedRows(p *attemptPlan) (*sortedInput, error) {
	// A sieve drops a row because another row beats it. That is safe only if --on-duplicate cannot drop the winner later.
	if p.Hints.NewSieve == nil || d.policy().CollapsesDuplicates() {
		return nil, order.ErrCannotSift
	}
	span, err := d.measureSpan(p)
	if err != nil {
		return nil, err
	}
	if d.policy() == series.KeepAll {
		return d.sift(p, span, order.NoCheck)
	}
	// The gate will not see the dropped rows, so the sifting has to look for duplicates among them.
	// CheckByFallingTimes is a cheap way to do so, but works only if each series runs from newest to oldest.
	// It gives up at the first time that does not fall, and the sifting is repeated with CheckBySortingTimes.
	sorted, err := d.sift(p, span, order.CheckByFallingTimes)
	if errors.Is(err, order.ErrNotFalling) {
		return d.sift(p, span, order.CheckBySortingTimes)
	}
	return sorted, err
}

// measureSpan reads all rows for the span of their times, if the sieve's windows depend on that.
// A guess would not do, since a sieve cannot bring back the rows that it has dropped.
func (d *driver) measureSpan(p *attemptPlan) (table.Range, error) {
	if !p.Needs.Span {
		return table.NoTimes, nil
	}
	census := exec.NewCensus(d.findings.laneCount(), 0)
	pass, _ := d.sortingPass(p, d.findings.directories)
	err := pass.Run(func(lane int, b *table.Batch, runs []table.Run) error {
		census.Widen(lane, &b.Rows, runs)
		return nil
	})
	return census.Span(), err
}

// sift makes one pass through new sieves, one for each lane.
func (d *driver) sift(p *attemptPlan, rowSpan table.Range, check order.DuplicateCheck) (*sortedInput, error) {
	var sieves []algo.Sieve
	for range d.findings.laneCount() {
		sieves = append(sieves, p.Hints.NewSieve(p.jobInput.gridSpan(rowSpan), d.sieveMemory()))
	}
	sifted := order.NewSiftedRows(d.newSorted(p, d.partialSortMemory()), sieves, check)
	pass, skipped := d.sortingPass(p, d.findings.directories)
	pass.BeforeLanes = sifted.BeforeLanes
	err := fillAndSeal(sifted.Sorted, func() error {
		defer sifted.CloseCheck()
		if err := pass.Run(sifted.Visit); err != nil {
			return err
		}
		return sifted.FinishCheck()
	})
	if err != nil {
		return nil, err
	}
	sorted := &sortedInput{source: sifted.Scan, span: sifted.Span(), skipped: *skipped, close: sifted.Close}
	sorted.siftedOut = sifted.Dropped()
	return sorted, nil
}

func (d *driver) sortAllRows(p *attemptPlan) (*sortedInput, error) {
	sorted := d.newSorted(p, d.fullSortMemory())
	pass, skipped := d.sortingPass(p, oneLane())
	if err := fillAndSeal(sorted, func() error { return inInputOrder(pass).Run(sorted.Add) }); err != nil {
		return nil, err
	}
	return &sortedInput{source: sorted.Scan, span: sorted.Span(), skipped: *skipped, close: sorted.Close}, nil
}

// fillAndSeal calls fill, which adds the rows to a sort, and then makes the sort ready for reading.
// If either step fails, it closes the sort.
func fillAndSeal(sorted *order.Sorted, fill func() error) error {
	err := fill()
	if err == nil {
		err = sorted.Seal()
	}
	if err != nil {
		sorted.Close()
	}
	return err
}

// newSorted returns an empty sort. While it is being filled, it keeps at most ceiling bytes in memory, and the rest on disk.
func (d *driver) newSorted(p *attemptPlan, ceiling int64) *order.Sorted {
	o := d.options
	stretchSize := min(spill.StretchSizeFor(o.Budget), o.thresholds().StretchBytes)
	sorter := spill.SorterOptions{Budget: o.Budget, Ceiling: ceiling, Threads: o.Read.Threads, StretchSize: stretchSize}
	return order.NewSorted(d.ctx, order.SortOptions{
		SorterOptions: sorter, Numbers: len(p.read.Numbers), Texts: len(p.read.Texts), Keys: len(p.read.Keys),
		Resident: d.sortedRowsMemory(p), KeyMemory: d.keyMemory(), OnlyFirstRecords: d.mayStoreOnlyFirstRecords(p),
	})
}

// mayStoreOnlyFirstRecords reports whether a sort can leave out all records but the first of each series,
// from which the output takes the spelling of the series' key.
func (d *driver) mayStoreOnlyFirstRecords(p *attemptPlan) bool {
	copiesCells := d.output != nil && p.layout.Kind != layout.Computed
	mergesRecords := d.policy() == series.Merge
	// The message for a duplicate quotes its record. If the sort has not stored it, the input must be read again to get it.
	canReadAgain := d.dataset.Rewindable()
	return !copiesCells && !mergesRecords && canReadAgain
}

// inInputOrder adapts a pass to feed a sort, which needs the rows in input order and not grouped by series.
func inInputOrder(pass exec.Pass) exec.Pass {
	pass.Grouping.InputOrder = true
	// A sort does not need to know which series a row belongs to, but stamping does.
	pass.Grouping.IgnoresKeys = !pass.Stamping.IsNeeded()
	return pass
}

// sortedPass is a reading of rows that were sorted. They were filtered and stamped before the sort.
func (d *driver) sortedPass(source exec.Source) exec.Pass {
	return exec.Pass{
		Source:      source,
		Grouping:    series.Grouping{KeyMemory: d.keyMemory()},
		Directories: d.findings.directories,
	}
}
