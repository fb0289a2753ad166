package windowing

import (
	"fmt"

	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// Rollover completes the readings of a time format that has no year. A series starts
// the next year, month, day or hour when it steps back by more than half of one.
// It needs batches whose rows are in input order.
type Rollover struct {
	Calendar timestamp.Calendar
	Zone     *timestamp.Zone // of the readings; nil takes them as UTC
	// Earlier and Later settle the readings that the clock shows twice. With neither, they become folds.
	Earlier, Later bool

	series []cycleState
	first  int64      // the input's first reading
	latest cycleState // of the input's latest row
}

type cycleState struct {
	started bool
	cycles  int
	reading int64
}

// after returns the state that follows s at a reading.
func (s cycleState) after(reading, cycle int64) cycleState {
	if s.started && s.reading-reading > cycle/2 {
		s.cycles++
	}
	return cycleState{started: true, cycles: s.cycles, reading: reading}
}

func distance(a, b int64) int64 { return max(a-b, b-a) }

// advance returns the cycle that a series' next reading lies in.
func (r *Rollover) advance(series int32, reading int64) int {
	if !r.latest.started {
		r.first = reading
	}
	state := stateOf(&r.series, series)
	cycle := r.Calendar.Length()
	// A new series may start over, as in a file that has one series after another, or join the others where they are.
	if !state.started {
		joined := r.latest.after(reading, cycle)
		step := distance(reading+cycle*int64(joined.cycles-r.latest.cycles), r.latest.reading)
		if step < distance(reading, r.first) {
			*state = r.latest
		}
	}
	*state = state.after(reading, cycle)
	r.latest = *state
	return state.cycles
}

func (r *Rollover) complete(b *table.Batch) error {
	clock := timestamp.Clock{Zone: r.Zone}
	for _, group := range b.Runs {
		for i := int(group.From); i < int(group.To); i++ {
			if b.Times[i] == table.NoTime {
				continue
			}
			instant, repeat, err := r.instant(&clock, group.Series, b.Readings[b.Index[i]])
			if err != nil {
				return &RowError{error: fmt.Errorf("%w, once completed from --start-date", err), Place: b.Place(i), Time: table.NoTime}
			}
			b.Times[i] = instant
			if r.Later {
				b.Times[i] += repeat
			} else if repeat > 0 && !r.Earlier {
				b.Folds = append(b.Folds, table.Fold{Row: b.Index[i], Repeat: repeat})
			}
		}
	}
	return nil
}

func (r *Rollover) instant(clock *timestamp.Clock, series int32, reading timestamp.Reading) (instant, repeat int64, err error) {
	if reading.IsPartial {
		reading, err = r.Calendar.Complete(reading, r.advance(series, reading.Clock))
		if err != nil {
			return 0, 0, err
		}
	}
	return clock.Place(reading)
}
