package timestamp

import (
	"strings"
	"time"
)

// ClockSeparator returns what stands between the hours, the minutes and the seconds.
func (s Spelling) ClockSeparator() byte {
	if strings.Contains(string(s.Format), "%H.%M") {
		return '.'
	}
	return ':'
}

// PlaceDate is PlaceDay for a date in text, whose time of day is in another column. It declines unless the date is readable
// when a space and 00:00:00 are appended. Under a format, the result serves only for the times of day that FullClock reads.
func (c *Clock) PlaceDate(date []byte) (int64, bool) {
	separator := c.Spelling.ClockSeparator()
	text := append(make([]byte, 0, Slack), date...)
	text = append(text, ' ', '0', '0', separator, '0', '0', separator, '0', '0')
	r, err := c.Spelling.Parse(text)
	endsInClock := r.layout.loose == extent{start: len(date) + 1, end: len(text)}
	if c.Spelling.Format != "" {
		endsInClock = r.layout.regular && !r.layout.fixedHour && r.layout.parts == 3 && r.layout.start == len(date)+1
	}
	if err != nil || r.HasOffset || !endsInClock {
		return 0, false
	}
	midnight, _, err := c.Place(r)
	return midnight, err == nil && (c.Zone == nil || !c.Zone.changesNearDay(midnight))
}

// FullClock is the fast twin of CutTimeOfDay for exactly HH:MM:SS. text holds those eight bytes, the first one lowest.
func FullClock(text uint64, separator byte) (nanos int64, ok bool) {
	const (
		zeros      = 0x3030_00_3030_00_3030
		separators = 0x0000_01_0000_01_0000
		tooLarge   = 0x767a_7f_767a_7f_767d // adding it sets the high bit of each byte that is above its part of 29:59:59
		highBits   = 0x8080808080808080
	)
	digits := text ^ (zeros | separators*uint64(separator))
	pairs := digits*10 + digits>>8 // Each byte is now the number that its digit makes with the next one.
	hour := pairs & 0xff
	seconds := hour*3600 + (pairs>>24&0xff)*60 + pairs>>48&0xff
	return int64(seconds) * int64(time.Second), (digits+tooLarge|digits)&highBits == 0 && hour < 24
}
