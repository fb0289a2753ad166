package windowing

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"tsthin/internal/table"
)

// Stamper sets the times that depend on a series' earlier rows: row numbers
// under --no-time, and clock readings that occur twice. It takes batches in order.
type Stamper struct {
	Numbered bool
	Range    *table.Range
	series   []stamps
}

type stamps struct {
	rows     int64
	previous int64 // as read: a repeated reading counts as its first time
	step     int64 // that led to previous
	folded   bool  // previous is a repeated reading
	later    bool  // the clock has been set back
	repeats  bool  // previous came more than once
	crowded  bool  // so did the time before it
}

// Stamp needs the groups' series. It fails at a row that may or may not be the second of its reading.
func (s *Stamper) Stamp(b *table.Batch) error {
	if s.Numbered {
		b.Times = table.Resize(b.Times, b.Len)
	}
	for i := range b.Groups {
		group := &b.Groups[i]
		for int(group.Series) >= len(s.series) {
			s.series = append(s.series, stamps{})
		}
		state, times := &s.series[group.Series], b.Times[group.From:group.To]
		switch {
		case s.Numbered:
			for i := range times {
				times[i] = state.rows + int64(i)
			}
		case len(b.Folds) == 0:
			// Only the last few rows matter to those that follow.
			last := max(len(times)-3, 0)
			state.unfold(times[last:], b.Index[group.From:group.To][last:], nil)
			state.rows += int64(len(times))
			continue
		default:
			if unclear := state.unfold(times, b.Index[group.From:group.To], b.Folds); unclear >= 0 {
				return NewRowError(errUnclear, &b.Run, int(group.From)+unclear)
			}
		}
		state.rows += int64(len(times))
		s.clip(b, group)
	}
	b.Groups = slices.DeleteFunc(b.Groups, func(group table.Group) bool { return group.From == group.To })
	return nil
}

var errUnclear = errors.New("is a clock reading that occurs twice, among times that repeat anyway; give --by for separate series, or --ambiguous")

func (s *stamps) unfold(times []int64, rows []int32, folds []table.Fold) (unclear int) {
	for i, t := range times {
		step := t - s.previous
		if s.rows == 0 && i == 0 {
			step = math.MaxInt64
		}
		at, folded := slices.BinarySearchFunc(folds, rows[i], func(f table.Fold, row int32) int { return cmp.Compare(f.Row, row) })
		switch {
		case !folded || !s.folded || step >= folds[at].Repeat:
			s.later = false
		case step == 0 && s.step >= folds[at].Repeat && s.crowded:
			return i
		case step < 0, step == 0 && s.step >= folds[at].Repeat:
			s.later = true
		}
		if step != 0 {
			s.crowded = s.repeats
		}
		s.repeats = step == 0
		if s.previous, s.step, s.folded = t, step, folded; s.later {
			times[i] += folds[at].Repeat
		}
	}
	return -1
}

func (s *Stamper) clip(b *table.Batch, group *table.Group) {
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
