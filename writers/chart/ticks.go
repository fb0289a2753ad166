package chart

import (
	"math"
	"strconv"
	"time"

	"tsthin/internal/number"
	"tsthin/internal/timestamp"
)

// tick is a label, and where it stands from 0 to 1.
type tick struct {
	at   float64
	text string
}

// roundStep returns the least of 1, 2 or 5 times a power of ten that is at least a size.
func roundStep(size float64) float64 {
	power := math.Pow10(int(math.Floor(math.Log10(size))))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= size {
			return factor * power
		}
	}
	return 10 * power
}

// spellTick writes as many digits as tell a value from its neighbours a step away.
func spellTick(v, step float64) string {
	if math.Abs(v) < step/2 {
		return "0"
	}
	digits := int(math.Floor(math.Log10(math.Abs(v))+1e-9)-math.Floor(math.Log10(step)+1e-9)) + 1
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'e', min(max(digits, 1), 17)-1, 64), 64)
	if math.Abs(v) >= 1e9 && digits < 6 || math.Abs(v) < 1e-4 {
		return strconv.FormatFloat(v, 'g', -1, 64)
	}
	return string(number.AppendFloat(nil, v, 64))
}

// ticks returns about so many round values, and two at least, without which there is no scale.
func (s scale) ticks(most int) (ticks []tick) {
	for parts := max(most, 2); len(ticks) < 2 && parts <= max(most, 5); parts++ {
		ticks = s.ticksEvery(roundStep(2 * ((s.high/2 - s.low/2) / float64(parts))))
	}
	return ticks
}

func (s scale) ticksEvery(step float64) (ticks []tick) {
	switch {
	case s.empty:
		return nil
	case !number.IsFinite(step) || !(step > math.Abs(s.low)*1e-15) || step == 0:
		return []tick{{s.up(s.low), string(number.AppendFloat(nil, s.low, 64))}}
	}
	for k := math.Ceil(s.low/step - 1e-9); k <= s.high/step+1e-9; k++ {
		ticks = append(ticks, tick{s.up(k * step), spellTick(k*step, step)})
	}
	return ticks
}

// timeStep is a round step along a time axis, and the layout of its labels.
type timeStep struct {
	months int
	span   time.Duration
	layout string
}

func timeSteps() (steps []timeStep) {
	for span := time.Duration(1); span < time.Second; span *= 10 {
		for _, factor := range []time.Duration{1, 2, 5} {
			steps = append(steps, timeStep{span: factor * span, layout: "15:04:05.999999999"})
		}
	}
	for _, group := range []struct {
		unit    time.Duration
		layout  string
		factors []time.Duration
	}{
		{time.Second, "15:04:05", []time.Duration{1, 2, 5, 10, 15, 30}},
		{time.Minute, "15:04", []time.Duration{1, 2, 5, 10, 15, 30}},
		{time.Hour, "15:04", []time.Duration{1, 2, 3, 6, 12}},
		{24 * time.Hour, "Jan 2", []time.Duration{1, 2, 4, 7, 14}},
	} {
		for _, factor := range group.factors {
			steps = append(steps, timeStep{span: factor * group.unit, layout: group.layout})
		}
	}
	for _, months := range []int{1, 2, 3, 6} {
		steps = append(steps, timeStep{months: months, layout: "Jan 2006"})
	}
	for _, years := range []int{1, 2, 5, 10, 20, 50, 100, 200, 500} {
		steps = append(steps, timeStep{months: 12 * years, layout: "2006"})
	}
	return steps
}

// showsDates is true for date-times and for epoch counts.
func (c *Chart) showsDates() bool {
	count := float64(c.Span.From) / float64(number.Pow10(c.Axis.Scale))
	last := float64(c.Span.Last) / float64(number.Pow10(c.Axis.Scale))
	return !c.Axis.Numeric || c.Axis.Unit != 0 && timestamp.EpochUnit(count) == c.Axis.Unit && timestamp.EpochUnit(last) == c.Axis.Unit
}

// timeTicks returns at most so many round times.
func (c *Chart) timeTicks(most int) (ticks []tick) {
	if c.Span.Last < c.Span.From {
		return nil
	}
	if unit := float64(number.Pow10(c.Axis.Scale)); !c.showsDates() {
		return scale{low: float64(c.Span.From) / unit, high: float64(c.Span.Last) / unit}.ticks(most)
	}
	from, to := c.Axis.Time(c.Span.From), c.Axis.Time(c.Span.Last)
	since := func(t time.Time) float64 {
		return float64(t.Unix()-from.Unix()) + float64(t.Nanosecond()-from.Nanosecond())/1e9
	}
	if !to.After(from) {
		return []tick{{0.5, from.Format(time.DateTime)}}
	}
	var step timeStep
	for _, step = range timeSteps() {
		if step.span.Seconds()+float64(step.months)*30*86400 >= since(to)/float64(max(most, 2)) {
			break
		}
	}
	for t := step.atOrBefore(from); !t.After(to); t = step.after(t) {
		text := t.Format(step.layout)
		if step.months == 0 && t.Hour()+t.Minute()+t.Second()+t.Nanosecond() == 0 {
			text = t.Format("Jan 2")
		}
		if !t.Before(from) {
			ticks = append(ticks, tick{since(t) / since(to), text})
		}
	}
	return ticks
}

func (s timeStep) atOrBefore(t time.Time) time.Time {
	if s.months > 0 {
		month := (t.Year()*12 + int(t.Month()) - 1) / s.months * s.months
		return time.Date(month/12, time.Month(month%12+1), 1, 0, 0, 0, 0, t.Location())
	}
	clock := time.Duration(t.Hour())*time.Hour + time.Duration(t.Minute())*time.Minute + time.Duration(t.Second())*time.Second + time.Duration(t.Nanosecond())
	return t.Add(-clock % min(s.span, 24*time.Hour))
}

func (s timeStep) after(t time.Time) time.Time {
	if s.months > 0 || s.span >= 24*time.Hour {
		return t.AddDate(0, s.months, int(s.span/(24*time.Hour)))
	}
	// Going half a step further and back keeps the ticks round across a change of the clocks.
	if next := s.atOrBefore(t.Add(s.span + s.span/2)); next.After(t) {
		return next
	}
	return t.Add(s.span)
}

// caption gives the dates and the zone, which the ticks may leave out.
func (c *Chart) caption() string {
	if c.Span.Last < c.Span.From {
		return "no rows"
	}
	if !c.showsDates() {
		return ""
	}
	layout := "2006-01-02 15:04:05"
	from, to := c.Axis.Time(c.Span.From), c.Axis.Time(c.Span.Last)
	text := from.Format(layout) + " to " + to.Format(layout)
	switch {
	case c.Axis.Zone != nil:
		return text + " " + c.Axis.Zone.Location().String()
	case c.Axis.Offsets || c.Axis.Numeric:
		return text + " UTC"
	}
	return text
}
