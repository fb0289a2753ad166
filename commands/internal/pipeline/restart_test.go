package pipeline

import (
	"errors"
	"fmt"
	"testing"

	"tsthin/internal/table"
	"tsthin/windowing/series"
	"tsthin/writers"
)

func TestOnlyAWrongAssumptionStartsTheRunOver(t *testing.T) {
	const none Reason = 0
	for _, c := range []struct {
		err  error
		want Reason
	}{
		{err: &table.DoubtError{}, want: InDoubt},
		{err: &series.OrderViolation{Before: table.Row{Time: 2}, After: table.Row{Time: 1}}, want: OutOfOrder},
		{err: &series.OrderViolation{Before: table.Row{Time: 2}, After: table.Row{Time: 2}}, want: none},
		{err: &Restart{Reason: WrongCensus}, want: WrongCensus},
		{err: writers.ErrTypeTooNarrow, want: WiderType},
		{err: errors.New("the disk is full"), want: none},
	} {
		got := none
		if restart := restartFor(fmt.Errorf("in a lane: %w", c.err)); restart != nil {
			got = restart.Reason
		}
		if got != c.want {
			t.Errorf("%v gives the reason %d, want %d", c.err, got, c.want)
		}
	}
}
