package series

import (
	"fmt"

	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// rollover follows the readings of a time format that has no year. A series starts
// the next year, month, day or hour when it steps back by more than half of one.
type rollover struct {
	series table.BySeries[cycleState]
	first  int64      // the input's first reading
	latest cycleState // of the input's latest row
}

type cycleState struct {
	started bool
	cycles  int // how many years, months, days or hours have been completed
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
func (r *rollover) advance(series int32, reading, cycle int64) int {
	if !r.latest.started {
		r.first = reading
	}
	state := r.series.At(series)
	// A new series may start over, as in a file that has one series after another, or join the others where they are.
	if !state.started {
		joined := r.latest.after(reading, cycle)
		step := distance(reading+cycle*int64(joined.cycles-r.latest.cycles), r.latest.reading)
		isNearerToLatest := step < distance(reading, r.first)
		if isNearerToLatest {
			*state = r.latest
		}
	}
	*state = state.after(reading, cycle)
	r.latest = *state
	return state.cycles
}

// complete sets the times from the batch's readings, up to the first that gives no time.
func (s *Stamper) complete(b *table.Batch, runs []table.Run) *table.RowError {
	clock := timestamp.Clock{Zone: s.Zone}
	for _, run := range runs {
		for i := int(run.From); i < int(run.To); i++ {
			if b.Times[i] == table.NoTime {
				continue
			}
			instant, repeat, err := s.instant(&clock, run.Series, b.Readings[b.Index[i]])
			if err != nil {
				b.Times[i] = table.NoTime
				if b.IsFiltered && b.Dropped[b.Index[i]] {
					continue
				}
				return b.ErrorAt(i, fmt.Errorf("%w, once completed from --start-date", err))
			}
			b.Times[i] = instant
			if s.Later {
				b.Times[i] += repeat
			} else if repeat > 0 && !s.Earlier {
				b.Folds = append(b.Folds, table.Fold{Row: b.Index[i], Repeat: repeat})
			}
		}
	}
	return nil
}

func (s *Stamper) instant(clock *timestamp.Clock, series int32, reading timestamp.Reading) (instant, repeat int64, err error) {
	if reading.IsPartial {
		cycles := s.rollover.advance(series, reading.Clock, s.Calendar.Length())
		reading, err = s.Calendar.Complete(reading, cycles)
		if err != nil {
			return 0, 0, err
		}
	}
	return clock.Place(reading)
}
