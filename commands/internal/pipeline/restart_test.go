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
		if restart, canHelp := restartFor(fmt.Errorf("in a lane: %w", c.err)); canHelp {
			got = restart.Reason
		}
		if got != c.want {
			t.Errorf("%v gives the reason %d, want %d", c.err, got, c.want)
		}
	}
}

func TestABadRowIsReportedOnceHoweverOftenItIsRead(t *testing.T) {
	reported := 0
	p := attemptPlan{Plan: &Plan{OnBadRow: func(table.BadRow) { reported++ }}}
	for _, rowsMet := range []int{2, 3, 3} {
		for n := 1; n <= rowsMet; n++ {
			p.reportBadRow(table.BadRow{}, n)
		}
	}
	if reported != 3 {
		t.Errorf("%d bad rows were reported, want 3", reported)
	}
}
