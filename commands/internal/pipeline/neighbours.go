package pipeline

import (
	"errors"
	"math"
	"slices"

	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/windowing"
)

// outskirts follows the rows beyond --from and --to, and keeps the nearest points of each series.
// It refuses none of them: they may repeat a time or step back.
type outskirts struct {
	span        table.Range
	policy      windowing.Policy
	columns     int
	series      []*outskirt // nil for a series with no such row
	steppedBack bool
}

// outskirt is the part of one series that lies beyond the range.
type outskirt struct {
	table.Neighbours
	keyRow table.Row // spells the keys of a series that has no row within the range

	// The latest row is held back, since a duplicate may yet take its place.
	time   int64
	values []float64
	isHeld bool
}

func (r *runner) newOutskirts() *outskirts {
	return &outskirts{span: *r.span, policy: r.Policy, columns: len(r.task.Numbers)}
}

// findOutskirts reads the whole input once more, since the nearest point of a column may be anywhere in it.
func (r *runner) findOutskirts() (*outskirts, error) {
	found := r.newOutskirts()
	err := r.readBeyond(found.visit)
	picksDuplicates := r.Policy == windowing.KeepFirst || r.Policy == windowing.KeepLast
	if err != nil || !found.steppedBack || !picksDuplicates {
		return found, err
	}
	// The row that the policy keeps may be null, and only sorting brings it beside those that it overrules.
	sorted := &sortedRows{Sorter: spill.NewSorter(r.ctx, r.Budget, r.Budget.Limit/4), numbers: len(r.task.Numbers), texts: len(r.task.Texts)}
	defer sorted.Close()
	var packed []byte
	err = r.readBeyond(func(b *table.Batch) error {
		for _, group := range b.Runs {
			for i := int(group.From); i < int(group.To); i++ {
				if !r.span.Holds(b.Times[i]) {
					packed = packRow(table.PackBytes(packed[:0], group.Key), &b.Rows, i)
					sorted.Add(spill.Key{Major: b.Times[i]}, packed)
				}
			}
		}
		return sorted.Err()
	})
	if err != nil {
		return nil, err
	}
	found = r.newOutskirts()
	return found, sorted.replay(r, found.visit)
}

// readBeyond is a pass over all rows, in which bad ones are left out.
func (r *runner) readBeyond(visit func(*table.Batch) error) error {
	plan := r.readPlan()
	plan.Range = nil
	err := r.read(pass{plan: plan, lenient: true, visit: func(b *table.Batch) error {
		for _, bad := range b.Bad {
			if bad.Doubt != nil {
				return bad.Doubt
			}
		}
		return visit(b)
	}})
	if errors.Is(err, errNoGuess) {
		return nil // The main pass stops at the same row, and says why.
	}
	return err
}

func (o *outskirts) visit(b *table.Batch) error {
	o.take(b)
	return nil
}

// take leaves only the rows within the range in the batch's groups.
func (o *outskirts) take(b *table.Batch) {
	for g := range b.Runs {
		group := &b.Runs[g]
		end := group.From
		for i := group.From; i < group.To; i++ {
			if !o.span.Holds(b.Times[i]) {
				o.add(group.Series, &b.Rows, int(i))
				continue
			}
			if end != i {
				b.Move(int(end), int(i))
			}
			end++
		}
		group.To = end
	}
	b.Runs = slices.DeleteFunc(b.Runs, func(group table.Run) bool { return group.From == group.To })
}

func (o *outskirts) of(series int32) *outskirt {
	for int(series) >= len(o.series) {
		o.series = append(o.series, nil)
	}
	if o.series[series] == nil {
		o.series[series] = &outskirt{
			Neighbours: table.Neighbours{
				Range:  o.span,
				Before: table.Side{Points: make([]table.Point, o.columns)},
				After:  table.Side{Points: make([]table.Point, o.columns)},
			},
			values: make([]float64, o.columns),
		}
	}
	return o.series[series]
}

func (o *outskirts) add(series int32, run *table.Rows, i int) {
	own, t := o.of(series), run.Times[i]
	if !own.isHeld {
		run.CopyRow(&own.keyRow, i)
	}
	isDuplicate := own.isHeld && t == own.time
	switch {
	case isDuplicate && o.policy == windowing.KeepFirst:
		return
	case isDuplicate && o.policy == windowing.KeepLast:
	default:
		o.steppedBack = o.steppedBack || own.isHeld && t < own.time
		own.release()
	}
	own.time = t
	own.isHeld = true
	for c := range own.values {
		own.values[c] = run.Numbers[c].Floats[i]
	}
}

// neighbours returns those of a series, as far as its rows have come. Later rows update them in place.
func (o *outskirts) neighbours(series int32) *table.Neighbours {
	own := o.of(series)
	own.release()
	return &own.Neighbours
}

// release counts the row that is held.
func (s *outskirt) release() {
	if !s.isHeld {
		return
	}
	s.isHeld = false
	isBefore := s.time < s.Range.From
	side := &s.After
	if isBefore {
		side = &s.Before
	}
	// Of rows with one time, the last is nearest before the range, and the first after it.
	isNearer := func(than int64) bool { return isBefore == (s.time >= than) }
	if !side.HasRows || isNearer(side.Nearest) {
		side.Nearest = s.time
	}
	if !side.HasRows || !isNearer(side.Farthest) {
		side.Farthest = s.time
	}
	side.HasRows = true
	for c, value := range s.values {
		if point := &side.Points[c]; !math.IsNaN(value) && (!point.Found || isNearer(point.Time)) {
			*point = table.Point{Time: s.time, Value: value, Found: true}
		}
	}
}

// startSurrounded completes the neighbours of all series, and starts those that have rows only on both sides of the range.
func (a *attempt) startSurrounded() {
	for id, own := range a.outskirts.series {
		series := int32(id)
		if own == nil || !a.Shard.Holds(a.series.Key(series)) {
			continue
		}
		own.release()
		if own.Before.HasRows && own.After.HasRows && !a.hasStarted(series) {
			a.startSeries(series, &own.keyRow)
		}
	}
}
