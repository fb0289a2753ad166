package chart

import (
	"time"

	"tsthin/internal/number"
	"tsthin/internal/timestamp"
)

const day = 24 * time.Hour

// timeStep is a round step along a time axis, and the layout of its labels.
type timeStep struct {
	months int
	span   time.Duration
	layout string
}

// timeSteps lists the round steps, from the shortest to the longest.
func timeSteps() []timeStep {
	var steps []timeStep
	add := func(unit time.Duration, layout string, factors ...time.Duration) {
		for _, factor := range factors {
			steps = append(steps, timeStep{span: factor * unit, layout: layout})
		}
	}
	for unit := time.Nanosecond; unit < time.Second; unit *= 10 {
		add(unit, "15:04:05.999999999", 1, 2, 5)
	}
	add(time.Second, "15:04:05", 1, 2, 5, 10, 15, 30)
	add(time.Minute, "15:04", 1, 2, 5, 10, 15, 30)
	add(time.Hour, "15:04", 1, 2, 3, 6, 12)
	add(day, "Jan 2", 1, 2, 4, 7, 14)
	for _, months := range []int{1, 2, 3, 6} {
		steps = append(steps, timeStep{months: months, layout: "Jan 2006"})
	}
	for _, years := range []int{1, 2, 5, 10, 20, 50, 100, 200, 500} {
		steps = append(steps, timeStep{months: 12 * years, layout: "2006"})
	}
	return steps
}

// roundTimeStep returns the shortest step of at least so many seconds, or else the longest.
func roundTimeStep(seconds float64) timeStep {
	const secondsPerMonth = 30 * 86400
	steps := timeSteps()
	for _, step := range steps {
		if step.span.Seconds()+float64(step.months)*secondsPerMonth >= seconds {
			return step
		}
	}
	return steps[len(steps)-1]
}

// numericSpan returns the ends of the time axis as the numbers that a numeric time column holds.
func (c *Chart) numericSpan() scale {
	ticksPerUnit := float64(number.Pow10(c.Axis.Scale))
	return scale{low: float64(c.Span.From) / ticksPerUnit, high: float64(c.Span.Last) / ticksPerUnit}
}

// showsDates is true for date-times, and for numbers whose size says that they count from 1970.
func (c *Chart) showsDates() bool {
	if !c.Axis.Numeric {
		return true
	}
	span := c.numericSpan()
	unit := c.Axis.Unit
	return unit != 0 && timestamp.EpochUnit(span.low) == unit && timestamp.EpochUnit(span.high) == unit
}

// timeTicks returns about so many round times.
func (c *Chart) timeTicks(most int) []tick {
	if c.Span.Last < c.Span.From {
		return nil
	}
	if !c.showsDates() {
		return c.numericSpan().ticks(most)
	}
	from, to := c.Axis.Time(c.Span.From), c.Axis.Time(c.Span.Last)
	if !to.After(from) {
		return []tick{{at: 0.5, text: from.Format(time.DateTime)}}
	}
	length := secondsBetween(from, to)
	step := roundTimeStep(length / float64(max(most, 2)))
	var ticks []tick
	for t := step.atOrBefore(from); !t.After(to); t = step.after(t) {
		if !t.Before(from) {
			ticks = append(ticks, tick{at: secondsBetween(from, t) / length, text: step.spell(t)})
		}
	}
	return ticks
}

// secondsBetween works for times that are further apart than a time.Duration can hold.
func secondsBetween(from, to time.Time) float64 {
	return float64(to.Unix()-from.Unix()) + float64(to.Nanosecond()-from.Nanosecond())/1e9
}

// timeOfDay returns what the clock reads.
func timeOfDay(t time.Time) time.Duration {
	seconds := 3600*t.Hour() + 60*t.Minute() + t.Second()
	return time.Duration(seconds)*time.Second + time.Duration(t.Nanosecond())
}

// spell returns the label of a tick. Among times of day, midnight is shown as its date.
func (s timeStep) spell(t time.Time) string {
	if s.months == 0 && timeOfDay(t) == 0 {
		return t.Format("Jan 2")
	}
	return t.Format(s.layout)
}

// atOrBefore returns the last round time that is not after t.
func (s timeStep) atOrBefore(t time.Time) time.Time {
	if s.months > 0 {
		month := (t.Year()*12 + int(t.Month()) - 1) / s.months * s.months
		return time.Date(month/12, time.Month(month%12+1), 1, 0, 0, 0, 0, t.Location())
	}
	earlier := t.Add(-timeOfDay(t) % min(s.span, day))
	// If the clocks changed in between, the clock has moved by more or less than the time that has passed.
	_, offset := t.Zone()
	_, earlierOffset := earlier.Zone()
	return earlier.Add(time.Duration(offset-earlierOffset) * time.Second)
}

// after returns the round time that follows t.
func (s timeStep) after(t time.Time) time.Time {
	if s.months > 0 || s.span >= day {
		return t.AddDate(0, s.months, int(s.span/day))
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
	from, to := c.Axis.Time(c.Span.From), c.Axis.Time(c.Span.Last)
	text := from.Format(time.DateTime) + " to " + to.Format(time.DateTime)
	switch {
	case c.Axis.Zone != nil:
		return text + " " + c.Axis.Zone.Location().String()
	case c.Axis.Offsets || c.Axis.Numeric:
		return text + " UTC"
	}
	return text
}
