package timestamp

import (
	"errors"
	"time"
	_ "time/tzdata" // Zones must work on machines that have none installed.
)

// Zone is a time zone. Its methods count in whole seconds since 1970.
type Zone struct{ location *time.Location }

// UTC is the zone with no offset.
var UTC = &Zone{location: time.UTC}

// LoadZone reads an IANA name or a fixed offset.
func LoadZone(name string) (*Zone, error) {
	var f fields
	c := cursor{text: []byte(name)}
	if err := c.zone(&f); err == nil && f.hasOffset {
		return &Zone{location: time.FixedZone(name, f.offset)}, nil
	}
	location, err := time.LoadLocation(name)
	// "Local" would make the result depend on the machine.
	if err != nil || name == "" || name == "Local" {
		return nil, errors.New("is no time zone; use a name such as Europe/Berlin, or an offset such as +01:00")
	}
	return &Zone{location: location}, nil
}

// Location returns the zone as the standard library knows it.
func (z *Zone) Location() *time.Location { return z.location }

// Period is a stretch of time in which a zone has one offset. Adjacent periods may have the same offset.
type Period struct {
	Start, End int64 // End is the start of the next one
	Offset     int64 // east of UTC
}

// forever is beyond every date that is read, and far from overflow.
const forever = 1 << 60

// PeriodAt returns the period that holds an instant.
func (z *Zone) PeriodAt(instant int64) Period {
	t := time.Unix(instant, 0).In(z.location)
	_, offset := t.Zone()
	p := Period{Start: -forever, End: forever, Offset: int64(offset)}
	start, end := t.ZoneBounds()
	if !start.IsZero() {
		p.Start = start.Unix()
	}
	if !end.IsZero() {
		p.End = end.Unix()
	}
	if p.End <= instant {
		p.End += secondsPerDay // Past the zone's table, ZoneBounds ends a leap year a day early.
	}
	return p
}

// widestOffset bounds how far a clock reading is from its instant.
const widestOffset = 26 * 3600

// changesNearDay reports whether the offset may change on or around the day that starts at midnight. Unlike the other instants
// here, midnight is in nanoseconds.
func (z *Zone) changesNearDay(midnight int64) bool {
	start := FloorDiv(midnight, int64(time.Second))
	p := z.PeriodAt(start)
	return start-widestOffset < p.Start || start+secondsPerDay+widestOffset > p.End
}

// Instants returns the first and the last instant at which the zone's clock shows a reading. They differ only in a repeated
// hour. If the clock jumps over the reading, both are the instant of the jump, and occurs is false.
func (z *Zone) Instants(reading int64) (first, last int64, occurs bool) {
	for p := z.PeriodAt(reading - widestOffset); ; p = z.PeriodAt(p.End) {
		switch instant := reading - p.Offset; {
		case instant < p.Start && !occurs:
			return p.Start, p.Start, false
		case instant >= p.Start && instant < p.End:
			if !occurs {
				first = instant
			}
			last = instant
			occurs = true
		}
		if p.End > reading+widestOffset {
			return first, last, occurs
		}
	}
}
