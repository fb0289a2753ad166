package timestamp

import "time"

// AppendClock writes a time as RFC 3339 does in UTC, but for the Z. It is the fast twin of time.Time.AppendFormat.
func AppendClock(dst []byte, t time.Time) []byte {
	year, month, date := t.UTC().Date()
	if year < 0 || year > 9999 {
		return t.UTC().AppendFormat(dst, "2006-01-02T15:04:05.999999999")
	}
	second, nanos := uint(FloorMod(t.Unix(), secondsPerDay)), uint(t.Nanosecond())
	text := [...]byte{4: '-', 7: '-', 10: 'T', 13: ':', 16: ':', 19: '.', 28: byte('0' + nanos%10)}
	pair := func(at int, n uint) { text[at], text[at+1] = byte('0'+n/10), byte('0'+n%10) }
	pair(0, uint(year)/100)
	pair(2, uint(year)%100)
	pair(5, uint(month))
	pair(8, uint(date))
	pair(11, second/3600)
	pair(14, second/60%60)
	pair(17, second%60)
	if nanos == 0 {
		return append(dst, text[:19]...)
	}
	pair(20, nanos/1e7)
	pair(22, nanos/1e5%100)
	pair(24, nanos/1e3%100)
	pair(26, nanos/10%100)
	end := len(text)
	for text[end-1] == '0' {
		end--
	}
	return append(dst, text[:end]...)
}
