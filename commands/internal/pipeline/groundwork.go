package pipeline

import (
	"tsthin/commands/internal/pipeline/exec"
	"tsthin/internal/table"
	"tsthin/windowing/series"
)

// layGroundwork makes the passes that have to come before the reducers, unless an earlier attempt has made them.
func (d *driver) layGroundwork(p *attemptPlan) error {
	f := &d.findings
	if f.directories == nil {
		f.directories = make([]series.Directory, d.chooseLaneCount(p))
	}
	var err error
	if p.needsNeighbours() && f.neighbours == nil {
		f.neighbours, err = d.findNeighbours(p)
		if err != nil {
			return err
		}
	}
	if p.needsCensus() && f.census == nil {
		f.census, err = d.guessCensus(p)
		if err != nil {
			return err
		}
	}
	if d.mustSort && f.sorted == nil {
		return d.sortInput(p)
	}
	return nil
}

// guessCensus estimates what the plan needs of the census. The main pass verifies the guess, so this reads as little as it can.
func (d *driver) guessCensus(p *attemptPlan) (*exec.Census, error) {
	census := exec.NewCensus(d.findings.laneCount(), len(p.Needs.Numbers))
	var err error
	switch {
	case p.Needs.Counts:
		err = d.readForCensus(p, census)
	case d.mustSort:
		// Only the span is needed, and sortInput will set that.
	case d.options.Read.NoTime:
		err = d.readForCensus(p, census) // The times are row numbers, which a skim cannot know.
	default:
		err = d.skimForSpan(p, census)
	}
	return census, err
}

// skimForSpan reads only the first and last rows of each input. If the rows are in order, those show the span of the times.
func (d *driver) skimForSpan(p *attemptPlan, census *exec.Census) error {
	read := table.ReadPlan{Time: table.TimeRequired, Skim: true, MayMiscount: true}
	pass := d.newPass(p, read, oneLane())
	return runLeniently(pass, func(lane int, b *table.Batch, runs []table.Run) error {
		census.Widen(lane, &b.Rows, runs)
		return nil
	})
}

// readForCensus reads every row's key, and only as many of its other cells as the census needs.
func (d *driver) readForCensus(p *attemptPlan, census *exec.Census) error {
	// The counts are only a guess, so the reader may take shortcuts that can put them slightly off.
	read := table.ReadPlan{Keys: p.jobInput.Keys, Range: p.timeRange, MayMiscount: true}
	dropsRowsByTime := p.timeRange != nil || d.options.Read.Hours != nil
	if p.Needs.Span || dropsRowsByTime {
		read.Time = table.TimeRequired
	}
	// The census counts each column's nulls too. A column that had none in the probe is guessed to have none at all.
	var withNulls []int // indexes in Needs.Numbers
	for i, column := range p.Needs.Numbers {
		if p.Needs.Counts && p.jobInput.Columns[column].HasNulls {
			read.Numbers = append(read.Numbers, column)
			withNulls = append(withNulls, i)
		}
	}
	pass := d.newPass(p, read, d.findings.directories)
	return runLeniently(pass, func(lane int, b *table.Batch, runs []table.Run) error {
		if p.Needs.Span {
			census.Widen(lane, &b.Rows, runs)
		}
		if p.Needs.Counts {
			census.Count(lane, &b.Rows, runs, withNulls)
		}
		return nil
	})
}

// findNeighbours makes an extra pass over all rows, since a series' nearest points beyond --from and --to may be anywhere.
func (d *driver) findNeighbours(p *attemptPlan) (*exec.NeighbourSearch, error) {
	search := exec.NewNeighbourSearch(d.findings.laneCount(), *p.timeRange, d.policy(), len(p.Needs.Numbers))
	if d.options.Read.Live {
		return search, nil // Live input cannot be read twice, so the main pass feeds the search.
	}
	if err := d.neighbourPass(p, d.findings.directories).Run(search.Visit); err != nil {
		return nil, err
	}
	if search.NeedsSorting() {
		if err := d.repeatOnSortedRows(p, search); err != nil {
			return nil, err
		}
	}
	search.EndInput()
	return search, nil
}

// repeatOnSortedRows is for rows beyond --from and --to that are out of order, under --on-duplicate first, last or merge.
// A NeighbourSearch can settle duplicates only if they are adjacent, which sorting makes them.
func (d *driver) repeatOnSortedRows(p *attemptPlan, search *exec.NeighbourSearch) error {
	sorted := d.newSorted(p, d.neighbourSortMemory())
	pass := inInputOrder(d.neighbourPass(p, oneLane()))
	if err := fillAndSeal(sorted, func() error { return pass.Run(sorted.Add) }); err != nil {
		return err
	}
	defer sorted.Close()
	return search.Repeat(d.sortedPass(sorted.Scan))
}

// neighbourPass reads the rows of all times. It skips bad rows as --on-bad-row skip does, and leaves them for
// the main pass to report. At a row that cannot be skipped it fails, since the neighbours would be incomplete.
func (d *driver) neighbourPass(p *attemptPlan, directories []series.Directory) exec.Pass {
	read := p.read
	read.Range = nil
	pass := skippingBadRows(d.newPass(p, read, directories))
	pass.CheckBadRows = d.newBadRowCheck(pass.Grouping).take
	return pass
}
