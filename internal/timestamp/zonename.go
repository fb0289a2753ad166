package timestamp

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// An abbreviation such as CET can mean several zones, so it is accepted only if the column's zone uses it at that time.
// In the hour that repeats when daylight saving ends, the abbreviation also tells which occurrence is meant.

// exampleZones are the zones that SuggestZone tries. Where two share an abbreviation, the earlier one is suggested.
var exampleZones = []string{
	"Europe/Berlin", "Europe/London", "Europe/Lisbon", "Europe/Helsinki", "Europe/Moscow",
	"America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles", "America/Anchorage", "America/Halifax",
	"Asia/Kolkata", "Asia/Tokyo", "Asia/Seoul", "Australia/Sydney", "Australia/Adelaide", "Australia/Perth", "Pacific/Auckland",
}

// placeNamed is Place for a reading of text that names its zone.
func (c *Clock) placeNamed(r Reading, text []byte) (instant, repeat int64, err error) {
	if c.Zone == nil {
		return 0, 0, ErrZoneName
	}
	name := string(text[r.zoneName.start:r.zoneName.end])
	first, repeat, err := c.Place(r)
	if err != nil || name == c.Zone.location.String() {
		return first, repeat, err
	}
	hasNameAt := func(instant int64) bool {
		abbreviation, _ := time.Unix(0, instant).In(c.Zone.location).Zone()
		return abbreviation == name
	}
	switch {
	case hasNameAt(first) && hasNameAt(first+repeat):
		return first, repeat, nil
	case hasNameAt(first):
		return first, 0, nil
	case hasNameAt(first + repeat):
		return first + repeat, 0, nil
	}
	return 0, 0, ErrZoneName
}

// SuggestZone takes a date-time that names a zone, such as "2026-01-31 09:00 CET". It returns an IANA zone under which the
// text is readable, or "".
func (s Spelling) SuggestZone(text []byte) string {
	if s.Order == UnknownOrder {
		s.Order = cmp.Or(OrderShownBy(text), DayFirst)
	}
	r, err := s.parse(text)
	if err != nil || !r.namesZone() || r.IsPartial {
		return ""
	}
	written := string(text[r.zoneName.start:r.zoneName.end])
	for _, name := range slices.Concat(exampleZones, []string{written}) {
		zone, err := LoadZone(name)
		// The database also has entries such as EST, which would fail in summer.
		if err != nil || !strings.Contains(name, "/") {
			continue
		}
		if _, _, err := (&Clock{Zone: zone}).placeNamed(r, text); err == nil {
			return name
		}
	}
	return ""
}
