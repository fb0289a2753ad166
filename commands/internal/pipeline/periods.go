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

// periods is --split-every, laid over a time axis.
type periods struct {
	grid windowing.Grid
	axis timestamp.Axis
	size timestamp.Duration
}

func newPeriods(spec *windowing.Spec, axis timestamp.Axis) (*periods, error) {
	grid, err := spec.Grid(axis)
	return &periods{grid: grid, axis: axis, size: spec.Size()}, err
}

// at returns the period that holds a time. Its error completes a sentence about the time.
func (p *periods) at(t int64) (windowing.Bounds, error) {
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
	described.From, err = p.nameBound(o.From)
	if err != nil {
		return described, windowing.FlagError("--from", o.From, err)
	}
	described.To, err = p.nameBound(o.To)
	if err != nil {
		return described, windowing.FlagError("--to", o.To, err)
	}
	return described, nil
}

// spellSize gives 60m and 1h one spelling. 7d and 1w differ, as weeks start on Monday.
func spellSize(size timestamp.Duration) string {
	switch {
	case size.Months != 0:
		return fmt.Sprintf("%dmo", size.Months)
	case size.Weeks:
		return fmt.Sprintf("%dw", size.Span/(7*24*time.Hour))
	}
	return timestamp.SpellDuration(size.Span)
}

// nameBound names the period that starts at a bound. Its error completes a sentence about the bound.
func (p *periods) nameBound(text string) (string, error) {
	bound, err := p.axis.Point(text)
	if err != nil {
		return "", err
	}
	period, err := p.at(bound)
	if err != nil {
		return "", err
	}
	if period.First != bound {
		return "", fmt.Errorf("must be a bound of --split-every under --replace range, such as %s or %s",
			p.axis.Format(period.First), p.axis.Format(period.Last+1))
	}
	before, err := p.at(bound - 1)
	if err != nil {
		return "", err
	}
	if p.recursAcross(before.First, bound) || p.recursAcross(bound, bound) {
		return "", errors.New("lies within the time that the clock repeats, whose " +
			"periods share their chunks; give --replace range a bound before or after it")
	}
	return p.name(period), nil
}

// recursAcross reports whether the clock shows the reading of a time both before a bound and from it on.
func (p *periods) recursAcross(t, bound int64) bool {
	if p.axis.Zone == nil {
		return false
	}
	moment := p.axis.Time(t)
	_, offset := moment.Zone()
	first, last, _ := p.axis.Zone.Instants(moment.Unix() + int64(offset))
	cut := p.axis.Time(bound).Unix()
	return first < cut && cut <= last
}

// holds reports whether a clock reading is the start of a period, and all the times lie in periods of that name.
func (p *periods) holds(reading time.Time, times []int64) bool {
	start, err := p.axis.Point(reading.Format("2006-01-02T15:04:05.999999999"))
	if err != nil {
		return false
	}
	name := writers.PeriodName(reading, p.size)
	period := windowing.Bounds{First: 1, Last: 0} // It holds no time.
	for _, t := range append([]int64{start}, times...) {
		if t >= period.First && t <= period.Last {
			continue
		}
		period, err = p.at(t)
		if err != nil || p.name(period) != name {
			return false
		}
	}
	return true
}

// labeller returns what finds the period of each result. Under --replace range, it refuses one in a period that is kept.
func (p *periods) labeller(replace writers.Replace, in *Input) func(int64) (windowing.Bounds, string, error) {
	return func(t int64) (windowing.Bounds, string, error) {
		if replace == writers.ReplaceRange && (t < *in.From || t >= *in.To) {
			return windowing.Bounds{}, "", fault.Usage(fmt.Sprintf("the result at %s lies "+
				"outside the periods that --replace range replaces; "+
				"give --from and --to that are also bounds of the windows, "+
				"and label those by their start", p.axis.Format(t)))
		}
		period, err := p.at(t)
		if err != nil {
			return period, "", fault.Data("the time " + err.Error())
		}
		return period, p.name(period), nil
	}
}
