package pipeline

import (
	"errors"
	"fmt"
	"math"
	"time"

	"tsthin/internal/fault"
	"tsthin/internal/timestamp"
	"tsthin/windowing"
	"tsthin/writers"
)

// periods are the time windows of --split-every, on one time axis. Each period has chunks of its own, named by its start.
type periods struct {
	grid windowing.Grid
	axis timestamp.Axis
	size timestamp.Duration
}

func newPeriods(spec *windowing.Spec, axis timestamp.Axis) (*periods, error) {
	grid, err := spec.Grid(axis)
	return &periods{grid: grid, axis: axis, size: spec.Size()}, err
}

// periodOf returns the period that holds a time. Its error completes a sentence about the time.
func (p *periods) periodOf(t int64) (windowing.Bounds, error) {
	windows, _, err := p.grid.Open(nil, math.MinInt64, t)
	if err != nil {
		return windowing.Bounds{}, err
	}
	return windows[0], nil
}

func (p *periods) name(period windowing.Bounds) string {
	return writers.PeriodName(p.axis.Time(period.First), p.size)
}

// Periods describes --split-every to the output, and checks the bounds of --replace range.
func (o *Options) Periods(axis timestamp.Axis) (writers.Periods, error) {
	if axis == (timestamp.Axis{}) {
		// An input of zero bytes has no axis.
		axis = timestamp.Axis{Unit: time.Nanosecond, Zone: o.Read.Zone}
	}
	described := writers.Periods{Every: spellSize(o.SplitEvery.Size())}
	if axis.Zone != nil && axis.Zone.Location() != time.UTC {
		described.Zone = axis.Zone.Location().String()
	}
	if o.Write.Replace != writers.ReplaceRange {
		return described, nil
	}
	p, err := newPeriods(o.SplitEvery, axis)
	if err != nil {
		return described, err
	}
	described.From, err = p.nameOfPeriodStartingAt(o.From)
	if err != nil {
		return described, fault.InFlag("--from", o.From, err)
	}
	described.To, err = p.nameOfPeriodStartingAt(o.To)
	if err != nil {
		return described, fault.InFlag("--to", o.To, err)
	}
	return described, nil
}

// spellSize spells the length of a period in a standard way, so that 60m and 1h compare equal.
// 7d and 1w stay different, since weeks start on Monday.
func spellSize(size timestamp.Duration) string {
	switch {
	case size.Months != 0:
		return fmt.Sprintf("%dmo", size.Months)
	case size.Weeks:
		return fmt.Sprintf("%dw", size.Span/(7*24*time.Hour))
	}
	return timestamp.SpellDuration(size.Span)
}

// nameOfPeriodStartingAt takes the text of --from or --to under --replace range. It fails unless a period starts there,
// and that period's chunks are separate from those of earlier periods. Its error completes a sentence about the text.
func (p *periods) nameOfPeriodStartingAt(text string) (string, error) {
	bound, err := p.axis.ParseTime(text)
	if err != nil {
		return "", err
	}
	period, err := p.periodOf(bound)
	if err != nil {
		return "", err
	}
	if period.First != bound {
		return "", fmt.Errorf("must be a bound of --split-every under --replace range, such as %s or %s",
			p.axis.Format(period.First), p.axis.Format(period.Last+1))
	}
	before, err := p.periodOf(bound - 1)
	if err != nil {
		return "", err
	}
	if p.isRepeatedAcross(before.First, bound) || p.isRepeatedAcross(bound, bound) {
		return "", errors.New("lies within the time that the clock repeats, whose " +
			"periods share their chunks; give --replace range a bound before or after it")
	}
	return p.name(period), nil
}

// isRepeatedAcross reports whether the local clock reading of t occurs twice: once before bound, and once at or after it.
// That can happen when daylight saving ends.
func (p *periods) isRepeatedAcross(t, bound int64) bool {
	if p.axis.Zone == nil {
		return false
	}
	moment := p.axis.Time(t)
	_, offset := moment.Zone()
	first, last, _ := p.axis.Zone.Instants(moment.Unix() + int64(offset))
	boundSeconds := p.axis.Time(bound).Unix()
	return first < boundSeconds && boundSeconds <= last
}

// startsPeriodHolding reports whether a period starts at a local clock reading, and holds all the times.
// Periods are compared by name, so two that start at the same repeated reading count as one.
func (p *periods) startsPeriodHolding(reading time.Time, times []int64) bool {
	start, err := p.axis.ParseTime(reading.Format("2006-01-02T15:04:05.999999999"))
	if err != nil {
		return false
	}
	name := writers.PeriodName(reading, p.size)
	period := windowing.Bounds{First: 1, Last: 0} // Empty, so that the first time is looked up.
	for _, t := range append([]int64{start}, times...) {
		if t >= period.First && t <= period.Last {
			continue
		}
		period, err = p.periodOf(t)
		if err != nil || p.name(period) != name {
			return false
		}
	}
	return true
}

// labeller returns a function that gives the period of a result's time, and the period's name.
// Under --replace range, that function refuses a time outside --from and --to, since those periods must stay as they are.
func (p *periods) labeller(replace writers.Replace, in *Input) func(int64) (windowing.Bounds, string, error) {
	return func(t int64) (windowing.Bounds, string, error) {
		if replace == writers.ReplaceRange && (t < *in.From || t >= *in.To) {
			return windowing.Bounds{}, "", fault.Usage(fmt.Sprintf("the result at %s lies "+
				"outside the periods that --replace range replaces; "+
				"give --from and --to that are also bounds of the windows, "+
				"and label those by their start", p.axis.Format(t)))
		}
		period, err := p.periodOf(t)
		if err != nil {
			return period, "", fault.Data("the time " + err.Error())
		}
		return period, p.name(period), nil
	}
}
