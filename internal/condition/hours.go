package condition

import (
	"errors"
	"regexp"
	"strconv"

	"tsthin/internal/timestamp"
)

const secondsPerDay = 24 * 60 * 60

// Hours is a range of times of day, which includes its start but not its end. It may cross midnight.
type Hours struct {
	start, length int64 // in seconds
}

var hoursForm = regexp.MustCompile(`^ *(\d\d?):([0-5]\d)(?::([0-5]\d))? *- *(\d\d?):([0-5]\d)(?::([0-5]\d))? *$`)

// ParseHours reads a text such as 09:30-16:00. Its error completes a sentence about that text.
func ParseHours(text string) (*Hours, error) {
	fields := hoursForm.FindStringSubmatch(text)
	if fields == nil {
		return nil, errors.New("must be two times of day, such as 09:30-16:00 or 22:00-05:59:30")
	}
	start, end := secondsOf(fields[1:4]), secondsOf(fields[4:])
	switch {
	case start >= secondsPerDay || end > secondsPerDay:
		return nil, errors.New("must start before 24:00 and end by then, as 22:00-06:00 does")
	case start == end:
		return nil, errors.New("ends where it starts; the whole day is 00:00-24:00")
	case end < start:
		end += secondsPerDay
	}
	return &Hours{start: start, length: end - start}, nil
}

// secondsOf converts the digits of an hour, a minute and a second to seconds. The second may be empty.
func secondsOf(fields []string) int64 {
	var seconds int64
	for _, field := range fields {
		value, _ := strconv.ParseInt(field, 10, 64)
		seconds = 60*seconds + value
	}
	return seconds
}

// HoursMatcher applies Hours to the times of an axis. Each goroutine needs its own.
type HoursMatcher struct {
	Hours
	zone      *timestamp.Zone  // nil for UTC
	perSecond int64            // ticks
	period    timestamp.Period // the zone's period at the time last asked about; zero for UTC
}

// NewMatcher returns a matcher for the times of an axis. The axis' unit must be known.
func (h Hours) NewMatcher(axis timestamp.Axis) *HoursMatcher {
	return &HoursMatcher{Hours: h, zone: axis.Zone, perSecond: axis.TicksPerSecond()}
}

// Holds reports whether a time lies within the hours, on the clock of the axis' zone.
func (m *HoursMatcher) Holds(ticks int64) bool {
	second := timestamp.FloorDiv(ticks, m.perSecond)
	if m.zone != nil && (second < m.period.Start || second >= m.period.End) {
		m.period = m.zone.PeriodAt(second)
	}
	return timestamp.FloorMod(second+m.period.Offset-m.start, secondsPerDay) < m.length
}
