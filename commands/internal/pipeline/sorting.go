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
	siftedOut int64 // the rows that a sieve has taken out
	close     func()
}

// sortInput tries three ways to put the input in time order, the cheapest first:
//
//  1. Sort only the late rows, which are those that come after a row with a later time.
//  2. Sort only the rows that the reducer may keep, as its algo.Sieve tells.
//  3. Sort all rows.
func (d *driver) sortInput(p *attemptPlan) error {
	f := &d.findings
	d.dataset.CopyWholePipes()
	var err error
	f.sorted, err = d.sortLateRows(p)
	if errors.Is(err, order.ErrManyLate) {
		f.sorted, err = d.sortSiftedRows(p)
	}
	if errors.Is(err, order.ErrCannotSift) {
		f.sorted, err = d.sortAllRows(p)
	}
	if err != nil {
		return err
	}
	if f.guess != nil {
		f.guess.SetSpan(f.sorted.span)
	}
	// The NeighbourSearch has ranked the series by their first appearance in the unsorted input. Now they are ranked
	// as in the sorted rows. (resample --fill writes its last, empty windows in the order of that rank.)
	if f.neighbours != nil {
		f.neighbours.RankAsSorted()
	}
	return nil
}

// sortingPass reads the rows to be sorted, and counts the bad ones afresh.
func (d *driver) sortingPass(p *attemptPlan, directories []series.Directory) exec.Pass {
	d.findings.skipped = skippedRows{}
	return d.strictPass(p, readForSorting(p), directories, &d.findings.skipped)
}

// readForSorting returns the ReadPlan of a full pass that feeds a sort.
// A sort may copy every record, and it converts nothing to the output's format.
// So FewRecords and WillConvertColumns are cleared.
func readForSorting(p *attemptPlan) table.ReadPlan {
	read := p.read
	read.FewRecords = false
	read.WillConvertColumns = false
	return read
}

// sortLateRows gives up with order.ErrManyLate once more than Thresholds.LateRows rows are late,
// and they are over half of the rows read so far.
func (d *driver) sortLateRows(p *attemptPlan) (*sortedInput, error) {
	late := order.NewLateRows(d.newSorted(p, d.options.Budget.Limit/2), d.options.thresholds().LateRows)
	firstPass := inInputOrder(d.sortingPass(p, oneLane()))
	err := firstPass.Run(late.Add)
	if err := seal(late.Sorted, err); err != nil {
		return nil, err
	}
	// The rows that are not late were not stored, so the input is read again, and the late rows are merged in.
	// That reading may stop early, so its count of the bad rows is thrown away, and the first reading's count stands.
	reread := func(visit func(int, *table.Batch, []table.Run) error) error {
		return inInputOrder(d.strictPass(p, readForSorting(p), oneLane(), new(skippedRows))).Run(visit)
	}
	source := func(newPrepare func() func(*table.Batch), consume func(*table.Batch) error) error {
		return late.Interleave(reread, newPrepare, consume)
	}
	return &sortedInput{source: source, span: late.Span(), close: late.Close}, nil
}

// sortSiftedRows gives up with order.ErrCannotSift if the job has no sieve, or the sieve cannot be used.
func (d *driver) sortSiftedRows(p *attemptPlan) (*sortedInput, error) {
	// The sieve drops a row because another row beats it, as a higher value does for a maximum. If --on-duplicate chooses
	// among duplicates or merges them, the gate may later drop or change the winner. The dropped row might then be needed.
	policy := d.policy()
	if p.Hints.NewSieve == nil || policy.LeavesOne() {
		return nil, order.ErrCannotSift
	}
	span, err := d.measureSpan(p)
	if err != nil {
		return nil, err
	}
	if policy == series.KeepAll {
		return d.sift(p, span, order.NoCheck)
	}
	// The gate will not see the dropped rows, so the sifting has to look for duplicates among them. A series that runs
	// strictly from newest to oldest has none, and that is cheap to check. Other input usually fails this check within
	// a few rows, and is then sifted again with the costly check.
	sorted, err := d.sift(p, span, order.TimesFall)
	if errors.Is(err, order.ErrNotFalling) {
		return d.sift(p, span, order.SortTimes)
	}
	return sorted, err
}

// sift makes one pass through new sieves. span is what measureSpan returned.
func (d *driver) sift(p *attemptPlan, span table.Range, check order.DuplicateCheck) (*sortedInput, error) {
	directories := d.findings.directories
	limit := d.options.Budget.Limit
	sieveMemory := limit / 16 / int64(len(directories))
	var sieves []algo.Sieve
	for range directories {
		sieves = append(sieves, p.Hints.NewSieve(p.laneSpan(span), sieveMemory))
	}
	sifted := order.NewSiftedRows(d.newSorted(p, limit/2), sieves, check)
	pass := d.sortingPass(p, directories)
	pass.BeforeLanes = sifted.BeforeLanes
	err := pass.Run(sifted.Visit)
	// If End finds a duplicate time, it returns ErrCannotSift. All rows are then sorted, so that the gate sees both.
	err = sifted.End(err)
	if err := seal(sifted.Sorted, err); err != nil {
		return nil, err
	}
	return &sortedInput{source: sifted.Scan, span: sifted.Span(), siftedOut: sifted.Dropped(), close: sifted.Close}, nil
}

// measureSpan reads all rows for the span of their times, if the plan needs it. The sieve's windows depend on the span.
// A guess would not do, since a sieve cannot bring back the rows that it has dropped.
func (d *driver) measureSpan(p *attemptPlan) (table.Range, error) {
	if !p.Needs.Span {
		return table.NoTimes, nil
	}
	directories := d.findings.directories
	census := exec.NewCensus(len(directories), 0)
	err := d.sortingPass(p, directories).Run(func(lane int, b *table.Batch, runs []table.Run) error {
		census.Widen(lane, &b.Rows, runs)
		return nil
	})
	return census.Span(), err
}

func (d *driver) sortAllRows(p *attemptPlan) (*sortedInput, error) {
	sorted := d.newSorted(p, d.options.Budget.Limit-d.threadsReserve())
	pass := inInputOrder(d.sortingPass(p, oneLane()))
	err := pass.Run(sorted.Add)
	if err := seal(sorted, err); err != nil {
		return nil, err
	}
	return &sortedInput{source: sorted.Scan, span: sorted.Span(), close: sorted.Close}, nil
}

// seal makes a Sorted ready for reading, after the pass that filled it. If the pass or the sealing has failed,
// the Sorted is closed instead.
func seal(sorted *order.Sorted, passErr error) error {
	err := passErr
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
		Resident: d.residentSize(p), KeyMemory: d.keyMemory(), OnlyFirstRecords: d.needsOnlyFirstRecords(p),
	})
}

// needsOnlyFirstRecords reports whether the job takes nothing from the records but the spelling of each series' key.
func (d *driver) needsOnlyFirstRecords(p *attemptPlan) bool {
	copiesCells := d.output != nil && p.layout.Kind != layout.Computed
	mergesRecords := d.policy() == series.Merge
	// The message for a duplicate quotes its record. If the sort has not stored it, the input must be read again to get it.
	canReadAgain := d.dataset.Rewindable()
	return !copiesCells && !mergesRecords && canReadAgain
}

// threadsReserve is how much of the budget a sort leaves for the rows that the threads are working on.
func (d *driver) threadsReserve() int64 {
	perThread := d.options.Budget.Limit / 64
	// The reserve is never below an eighth of the budget, nor above a quarter.
	countedThreads := min(max(d.options.Read.Threads, 8), 16)
	return perThread * int64(countedThreads)
}

// residentSize is how many bytes of sorted rows may stay in memory during the main pass.
func (d *driver) residentSize(p *attemptPlan) int64 {
	limit := d.options.Budget.Limit
	switch {
	case d.format.IsColumnar():
		return limit/2 - d.threadsReserve() // The other half is for the output's row groups.
	case p.Needs.UsesRowLogs:
		return limit / 2 // The other half is for the row logs and the threads' reserve.
	default:
		return limit - d.threadsReserve()
	}
}

// inInputOrder adapts a pass to feed a sort, which needs the rows in input order and not grouped by series.
// The keys are still read, but the rows are not cut into runs by them, unless stamping needs that.
func inInputOrder(pass exec.Pass) exec.Pass {
	pass.Grouping.InputOrder = true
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
