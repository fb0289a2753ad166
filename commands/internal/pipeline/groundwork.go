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
		f.directories = make([]series.Directory, d.laneCount(p))
	}
	if p.Needs.Neighbours && p.timeRange != nil && f.neighbours == nil {
		if err := d.findNeighbours(p); err != nil {
			return err
		}
	}
	if p.needsCensus() && f.guess == nil {
		if err := d.guessCensus(p); err != nil {
			return err
		}
	}
	if d.sorting && f.sorted == nil {
		return d.sortInput(p)
	}
	return nil
}

// guessCensus estimates each series' counts of rows and points, and the span of times. The main pass verifies the result,
// so the guess reads as little as it can:
//
//   - A column's points are its rows less its nulls. A column that had no null in the probe is assumed
//     to have none at all, and is not read.
//   - If just the span is needed, the pass is a skim: it reads only the first and last rows of each input.
//   - But under --no-time, the times are row numbers. Finding their span then means reading every row's key, though no value.
func (d *driver) guessCensus(p *attemptPlan) error {
	guess := exec.NewCensus(len(d.findings.directories), len(p.Needs.Numbers))
	d.findings.guess = guess
	// If only the span is needed, a sort makes this pass needless, since sortInput stores the true span in the guess.
	if d.sorting && !p.Needs.Counts {
		return nil
	}
	isSkim := !p.Needs.Counts && !d.options.Read.NoTime
	// The main pass verifies the guess, so the reader may take shortcuts that can put its counts slightly off.
	read := table.ReadPlan{MayMiscount: true, Skim: isSkim}
	dropsRowsByTime := p.timeRange != nil || d.options.Read.Hours != nil
	if p.Needs.Span || dropsRowsByTime {
		read.Time = table.TimeRequired
	}
	directories := oneLane() // That is enough for a skim, which reads no keys.
	if !isSkim {
		directories = d.findings.directories
		read.Keys = p.jobInput.Keys
		read.Range = p.timeRange
	}
	var counted []int // the indexes in Needs.Numbers of the columns whose nulls are counted
	if p.Needs.Counts {
		for i, column := range p.Needs.Numbers {
			if p.jobInput.Columns[column].HasNulls {
				read.Numbers = append(read.Numbers, column)
				counted = append(counted, i)
			}
		}
	}
	return runLeniently(d.lenientPass(p, read, directories), func(lane int, b *table.Batch, runs []table.Run) error {
		if p.Needs.Span {
			guess.Widen(lane, &b.Rows, runs)
		}
		if p.Needs.Counts {
			guess.Count(lane, &b.Rows, runs, counted)
		}
		return nil
	})
}

// findNeighbours makes an extra pass over all rows, since a series' nearest points beyond --from and --to may be anywhere.
// Live input cannot be read twice, so its NeighbourSearch is only set up here, and is fed by the main pass.
func (d *driver) findNeighbours(p *attemptPlan) error {
	f := &d.findings
	newSearch := func() *exec.NeighbourSearch {
		return exec.NewNeighbourSearch(len(f.directories), *p.timeRange, d.policy(), len(p.Needs.Numbers))
	}
	f.neighbours = newSearch()
	if d.options.Read.Live {
		f.neighbours.IsLive = true
		return nil
	}
	err := runLeniently(d.neighbourPass(p, f.directories), f.neighbours.Visit)
	if err != nil || !f.neighbours.NeedsSorting() {
		return err
	}
	// --on-duplicate leaves one row for each time, and a neighbour must come from that row. A NeighbourSearch settles
	// duplicates only if they are adjacent in their series. Some rows step back, so duplicates may lie apart.
	// Sorting brings them together, and a new NeighbourSearch is then fed the sorted rows.
	sorted := d.newSorted(p, d.options.Budget.Limit/4)
	defer sorted.Close()
	if err := runLeniently(inInputOrder(d.neighbourPass(p, oneLane())), sorted.Add); err != nil {
		return err
	}
	if err := sorted.Seal(); err != nil {
		return err
	}
	f.neighbours = newSearch()
	return d.sortedPass(sorted.Scan).Run(f.neighbours.Visit)
}

// neighbourPass is a lenient pass over the rows of all times, except that it returns a doubt as its error.
// The doubted row may prove to be a neighbour once the schema is revised. That cannot be left to the main pass,
// which may never see a row beyond the time range.
func (d *driver) neighbourPass(p *attemptPlan, directories []series.Directory) exec.Pass {
	read := p.read
	read.Range = nil
	pass := d.lenientPass(p, read, directories)
	lenient := pass.CheckBadRows
	pass.CheckBadRows = func(b *table.Batch) error {
		for _, bad := range b.Bad {
			if bad.Doubt != nil {
				return bad.Doubt
			}
		}
		return lenient(b)
	}
	return pass
}
