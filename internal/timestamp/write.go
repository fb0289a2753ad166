package timestamp

import "time"

// AppendClock writes a time as RFC 3339 does in UTC, without the Z. It is the fast twin of time.Time.AppendFormat.
func AppendClock(dst []byte, t time.Time) []byte {
	year, month, date := t.UTC().Date()
	if year < 0 || year > 9999 {
		return t.UTC().AppendFormat(dst, "2006-01-02T15:04:05.999999999")
	}
	second := uint(FloorMod(t.Unix(), secondsPerDay))
	nanos := uint(t.Nanosecond())
	// The text is YYYY-MM-DDTHH:MM:SS.NNNNNNNNN. All digits but the last are written in pairs.
	text := [...]byte{4: '-', 7: '-', 10: 'T', 13: ':', 16: ':', 19: '.', 28: byte('0' + nanos%10)}
	putPair := func(at int, n uint) { text[at], text[at+1] = byte('0'+n/10), byte('0'+n%10) }
	putPair(0, uint(year)/100)
	putPair(2, uint(year)%100)
	putPair(5, uint(month))
	putPair(8, uint(date))
	putPair(11, second/3600)
	putPair(14, second/60%60)
	putPair(17, second%60)
	if nanos == 0 {
		return append(dst, text[:19]...)
	}
	putPair(20, nanos/1e7)
	putPair(22, nanos/1e5%100)
	putPair(24, nanos/1e3%100)
	putPair(26, nanos/10%100)
	end := len(text)
	for text[end-1] == '0' {
		end--
	}
	return append(dst, text[:end]...)
}
