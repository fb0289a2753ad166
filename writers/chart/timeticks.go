package chart

import (
	"cmp"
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

// roundTimeStep returns the shortest step that lasts at least the given seconds, or else the longest.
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

// showsDates is true for date-times, and for numbers that look like Unix times in the unit of the axis.
func (c *Chart) showsDates() bool {
	if !c.Axis.Numeric {
		return true
	}
	span := c.numericSpan()
	unit := c.Axis.Unit
	return unit != 0 && timestamp.EpochUnit(span.low) == unit && timestamp.EpochUnit(span.high) == unit
}

// timeTicks returns about count round times.
func (c *Chart) timeTicks(count int) []tick {
	if c.Span.Last < c.Span.From {
		return nil
	}
	if !c.showsDates() {
		return c.numericSpan().ticks(count)
	}
	from, to := c.Axis.Time(c.Span.From), c.Axis.Time(c.Span.Last)
	if !to.After(from) {
		return []tick{{position: 0.5, text: from.Format(time.DateTime)}}
	}
	length := secondsBetween(from, to)
	step := roundTimeStep(length / float64(max(count, 2)))
	times := step.roundTimes(from, to)
	ticks := make([]tick, len(times))
	for i, t := range times {
		ticks[i] = tick{position: secondsBetween(from, t) / length, text: step.spell(t)}
		if step.isWithinDay() && timeOfDay(t) != 0 {
			// The ticks on both sides of a clock change say which clock they are on.
			ticks[i].text += cmp.Or(zoneSuffix(t, times[max(i-1, 0)]), zoneSuffix(t, times[min(i+1, len(times)-1)]))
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
	if s.isWithinDay() && timeOfDay(t) == 0 {
		return t.Format("Jan 2")
	}
	return t.Format(s.layout)
}

func (s timeStep) isWithinDay() bool { return s.months == 0 && s.span < day }

// zoneSuffix returns a text such as " CEST" that names t's zone, if the other time has another UTC offset. Otherwise it is empty.
func zoneSuffix(t, other time.Time) string {
	name, offset := t.Zone()
	otherName, otherOffset := other.Zone()
	switch {
	case offset == otherOffset:
		return ""
	case name == otherName:
		return t.Format(" -07:00")
	}
	return " " + name
}

// roundTimes returns the times of the step's ticks from one time to another, both included.
func (s timeStep) roundTimes(from, to time.Time) []time.Time {
	if s.isWithinDay() {
		return s.roundReadings(from, to)
	}
	// The dates are counted in UTC, which skips no midnight.
	date := time.Date(from.Year(), from.Month(), from.Day(), 0, 0, 0, 0, time.UTC)
	if s.months > 0 {
		month := (from.Year()*12 + int(from.Month()) - 1) / s.months * s.months
		date = time.Date(month/12, time.Month(month%12+1), 1, 0, 0, 0, 0, time.UTC)
	}
	var times []time.Time
	for ; !startOfDay(date, from.Location()).After(to); date = date.AddDate(0, s.months, int(s.span/day)) {
		if t := startOfDay(date, from.Location()); !t.Before(from) && t.Day() == date.Day() {
			times = append(times, t)
		}
	}
	return times
}

// startOfDay returns a date's midnight in a zone or, if the clocks jump over that, the moment of the jump.
func startOfDay(date time.Time, zone *time.Location) time.Time {
	t := time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, zone)
	if _, jump := t.ZoneBounds(); t.Day() != date.Day() && jump.Sub(t).Abs() <= day {
		return jump
	}
	return t
}

// roundReadings returns the times at which the clock reads a multiple of the step.
// It leaves out a time that a clock change brings too close to the previous one.
func (s timeStep) roundReadings(from, to time.Time) []time.Time {
	var times []time.Time
	for t := from; !t.After(to); {
		if past := timeOfDay(t) % s.span; past != 0 {
			t = advance(t, s.span-past)
			continue
		}
		if len(times) == 0 || t.Sub(times[len(times)-1]) > s.span/2 {
			times = append(times, t)
		}
		t = advance(t, s.span)
	}
	return times
}

// advance returns t plus wait, or the time of a clock change if one comes earlier.
func advance(t time.Time, wait time.Duration) time.Time {
	if _, change := t.ZoneBounds(); change.After(t) && change.Before(t.Add(wait)) {
		return change
	}
	return t.Add(wait)
}

// caption gives the dates and the zone, which the ticks may leave out.
func (c *Chart) caption() string {
	if c.Span.Last < c.Span.From {
		return "no rows"
	}
	if !c.showsDates() {
		return displayText(c.TimeLabel, 60)
	}
	from, to := c.Axis.Time(c.Span.From), c.Axis.Time(c.Span.Last)
	text := from.Format(time.DateTime) + zoneSuffix(from, to) + " to " + to.Format(time.DateTime) + zoneSuffix(to, from)
	switch {
	case zoneSuffix(from, to) != "":
		return text + ", " + c.Axis.Zone.Location().String()
	case c.Axis.Zone != nil:
		return text + " " + c.Axis.Zone.Location().String()
	case c.Axis.Offsets || c.Axis.Numeric:
		return text + " UTC"
	}
	return text
}
