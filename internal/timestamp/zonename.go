package timestamp

import (
	"slices"
	"strings"
	"time"
)

// An abbreviation such as CET can mean several zones, so it is read only where the column's zone goes by it.
// It then also tells the two passes of a repeated hour apart.

// exampleZones are offered for an abbreviation. Where two share one, the first is offered.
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
	isCalledSo := func(instant int64) bool {
		abbreviation, _ := time.Unix(0, instant).In(c.Zone.location).Zone()
		return abbreviation == name
	}
	switch {
	case isCalledSo(first) && isCalledSo(first+repeat):
		return first, repeat, nil
	case isCalledSo(first):
		return first, 0, nil
	case isCalledSo(first + repeat):
		return first + repeat, 0, nil
	}
	return 0, 0, ErrZoneName
}

// SuggestZone returns a zone under which a date-time that names one is read, or "".
func (s Spelling) SuggestZone(text []byte) string {
	if s.Order == UnknownOrder {
		s.Order = max(DayFirst, OrderShownBy(text))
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
