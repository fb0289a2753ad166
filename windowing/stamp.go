package windowing

import (
	"cmp"
	"slices"

	"tsthin/internal/table"
)

// Stamper sets the times that depend on a series' earlier rows: row numbers under --no-time,
// readings that lack their year, and readings that the clock shows twice. It takes batches in order.
type Stamper struct {
	Numbered bool
	Unfolds  bool      // the series decide between the two instants of a repeated reading
	Lenient  bool      // a repeated reading that stays unclear is no fault
	Rollover *Rollover // nil if the readings have their year
	Range    *table.Range

	rows  []int64 // by series
	folds []foldState
}

// IsNeeded reports whether any time depends on earlier rows.
func (s *Stamper) IsNeeded() bool { return s.Numbered || s.Unfolds || s.Rollover != nil }

// Stamp needs the groups' series. It also drops the rows that prove to lie outside the range.
func (s *Stamper) Stamp(b *table.Batch) error {
	if s.Numbered {
		b.Times = table.Resize(b.Times, b.Len)
	}
	if len(b.Times) == 0 {
		return nil
	}
	if s.Rollover != nil {
		if err := s.Rollover.complete(b); err != nil {
			return err
		}
	}
	changesTimes := s.Numbered || s.Rollover != nil || len(b.Folds) > 0
	for i := range b.Runs {
		group := &b.Runs[i]
		if s.Numbered {
			s.number(b, group)
		} else if s.Unfolds {
			if err := s.unfold(b, group, changesTimes); err != nil {
				return err
			}
		}
		if changesTimes {
			s.clip(b, group)
		}
	}
	b.Runs = slices.DeleteFunc(b.Runs, func(group table.Run) bool { return group.From == group.To })
	return nil
}

// Unsettled returns the error for the first repeated reading that no later row has settled, or nil.
func (s *Stamper) Unsettled() error {
	var first *RowError
	for i := range s.folds {
		if own := s.folds[i].unsettled; own != nil && (first == nil || own.Place.Before(first.Place)) {
			first = own
		}
	}
	if first == nil {
		return nil
	}
	return first
}

func (s *Stamper) number(b *table.Batch, group *table.Run) {
	rows := stateOf(&s.rows, group.Series)
	for i := group.From; i < group.To; i++ {
		b.Times[i] = *rows
		*rows++
	}
}

// stateOf returns a series' entry, which starts out as the zero value.
func stateOf[T int64 | foldState | cycleState](states *[]T, series int32) *T {
	var zero T
	for int(series) >= len(*states) {
		*states = append(*states, zero)
	}
	return &(*states)[series]
}

func (s *Stamper) holds(t int64) bool { return s.Range == nil || s.Range.Holds(t) }

func (s *Stamper) unfold(b *table.Batch, group *table.Run, everyRow bool) error {
	state := stateOf(&s.folds, group.Series)
	for i := int(group.From); i < int(group.To); i++ {
		// Within a rising stretch, only the rows at its ends tell anything.
		if !everyRow && group.Rising && i > int(group.From) {
			i = max(i, int(group.To)-3)
		}
		t := b.Times[i]
		repeat := repeatOf(b, i)
		var err error
		switch {
		case repeat > 0:
			err = state.seeRepeated(&b.Rows, i, repeat, !s.Lenient && (s.holds(t) || s.holds(t+repeat)))
		case t != table.NoTime && s.holds(t):
			err = state.seeUnique(t)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// repeatOf returns how long after its first instant the i-th row's reading comes again, or zero.
func repeatOf(b *table.Batch, i int) int64 {
	at, found := slices.BinarySearchFunc(b.Folds, b.Index[i], func(f table.Fold, row int32) int { return cmp.Compare(f.Row, row) })
	if !found {
		return 0
	}
	return b.Folds[at].Repeat
}

func (s *Stamper) clip(b *table.Batch, group *table.Run) {
	if s.Range != nil {
		end := group.From
		for i := group.From; i < group.To; i++ {
			if s.Range.Holds(b.Times[i]) {
				b.Move(int(end), int(i))
				end++
			}
		}
		group.To = end
	}
	group.Rising = isRising(b.Times[group.From:group.To])
}
