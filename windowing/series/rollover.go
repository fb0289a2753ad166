package series

import (
	"fmt"

	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// rollover counts the cycles of a time format that has no year. The cycle is the year, month, day or hour after which
// the readings repeat. A series enters the next cycle when it steps back by more than half a cycle, as from Dec 31 to Jan 1.
type rollover struct {
	series       table.BySeries[cycleState]
	firstReading int64      // the input's first reading
	latest       cycleState // of the input's latest row
}

type cycleState struct {
	started bool
	cycles  int // how many years, months, days or hours have been completed
	reading int64
}

// after returns the state that follows s at a reading.
func (s cycleState) after(reading, cycleLength int64) cycleState {
	if s.started && s.reading-reading > cycleLength/2 {
		s.cycles++
	}
	return cycleState{started: true, cycles: s.cycles, reading: reading}
}

func distance(a, b int64) int64 { return max(a-b, b-a) }

// advance takes a series' next reading, and returns how many cycles have been completed before it.
func (r *rollover) advance(series int32, reading, cycleLength int64) int {
	if !r.latest.started {
		r.firstReading = reading
	}
	state := r.series.At(series)
	// A new series either starts in the first cycle, as in a file that has one series after another, or joins the other series
	// in their current cycle. It joins them if its reading is nearer to the input's latest reading than to the first.
	if !state.started {
		joined := r.latest.after(reading, cycleLength)
		step := distance(reading+cycleLength*int64(joined.cycles-r.latest.cycles), r.latest.reading)
		isNearerToLatest := step < distance(reading, r.firstReading)
		if isNearerToLatest {
			*state = r.latest
		}
	}
	*state = state.after(reading, cycleLength)
	r.latest = *state
	return state.cycles
}

// completeReadings sets the times from the batch's readings. It stops at the first reading that gives no valid time,
// unless --where drops that row.
func (s *Stamper) completeReadings(b *table.Batch, runs []table.Run) *table.RowError {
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

// instant returns the first instant of a series' next reading and, if the clock shows it twice, the distance to the second.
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
