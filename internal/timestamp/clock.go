package timestamp

import (
	"encoding/binary"
	"errors"
	"time"

	"tsthin/internal/number"
	"tsthin/internal/simd"
)

// Errors for a reading of the kind that a Clock was told not to take.
var (
	ErrNoOffset = errors.New("has no offset")
	ErrOffset   = errors.New("has an offset")
)

// Clock turns the cells of one column into instants. It remembers the form of
// recent cells, so each goroutine needs its own.
type Clock struct {
	Spelling                 Spelling
	Zone                     *Zone // of readings without an offset; nil takes them as UTC
	NeedOffset, RefuseOffset bool

	templates [longestTemplate + 1]template // by length
	patterns  simd.Patterns
}

// Instant returns the nanoseconds since 1970 that text means. If the clock shows
// that reading twice, it is the first time and repeat is the span to the second.
func (c *Clock) Instant(text []byte) (instant, repeat int64, err error) {
	r, err := c.Spelling.Parse(text)
	if err != nil {
		return 0, 0, err
	}
	instant, repeat, err = c.Place(r)
	if err == nil && r.shape.regular && len(text) <= longestTemplate {
		c.learn(text, r, instant)
	}
	return instant, repeat, err
}

// Place is Instant for a reading that is parsed already.
func (c *Clock) Place(r Reading) (instant, repeat int64, err error) {
	switch {
	case r.HasOffset && c.RefuseOffset:
		return 0, 0, ErrOffset
	case r.HasOffset:
		return r.Clock - r.Offset, 0, nil
	case c.NeedOffset:
		return 0, 0, ErrNoOffset
	case c.Zone == nil:
		return r.Clock, 0, nil
	}
	first, last, occurs := c.Zone.Instants(FloorDiv(r.Clock, int64(time.Second)))
	// A date alone means its day's start, even where that day has no midnight.
	if !occurs && r.HasClock {
		return 0, 0, ErrSkipped
	}
	if !r.HasClock {
		last = first
	}
	return first*int64(time.Second) + FloorMod(r.Clock, int64(time.Second)), (last - first) * int64(time.Second), nil
}

const (
	longestDate     = 16
	longestClock    = 24
	longestTemplate = longestDate + longestClock
	highBits        = 0x8080808080808080
)

// Slack is how many readable bytes Recall needs from a cell's start.
const Slack = longestTemplate

// template matches the cells that differ from a known one only in the digits of the time of day.
type template struct {
	date, dateMask [2]uint64
	shape
	day int64 // of an ISO date
	// Within mask, a matching word XOR want leaves the digits' values, and adding limit sets no high bit.
	want, mask, limit [3]uint64
	midnight          int64
	known, isoDate    bool
}

func (c *Clock) learn(text []byte, r Reading, instant int64) {
	at := r.shape.clockAt
	if at > longestDate || len(text)-at > longestClock {
		return
	}
	midnight := instant - FloorMod(r.Clock, 24*int64(time.Hour))
	if c.Zone != nil && !r.HasOffset {
		second := FloorDiv(midnight, int64(time.Second))
		if p := c.Zone.PeriodAt(second); second-widestOffset < p.Start || second+secondsPerDay+widestOffset > p.End {
			return
		}
	}
	var date, dateMask [longestDate]byte
	var want, mask, limit [longestClock]byte
	for i := range copy(date[:], text[:at]) {
		dateMask[i] = 0xff
	}
	for i := range copy(want[:], text[at:]) {
		mask[i], limit[i] = 0xff, 0x7f
	}
	digit := func(i int, highest byte) { want[i], limit[i] = '0', 0x7f-highest }
	for field := range r.shape.fields {
		digit(3*field, 5)
		digit(3*field+1, 9)
	}
	for i := range r.shape.fraction {
		digit(9+i, 9)
	}
	t := &c.templates[len(text)]
	t.known, t.shape, t.midnight, t.day = true, r.shape, midnight, FloorDiv(r.Clock, int64(day))
	t.isoDate = (at == 10 || at == 11) && isISO(text) && text[7] == '-' && isDigit(text[9]) && (c.Zone == nil || r.HasOffset)
	for i := range t.date {
		t.date[i], t.dateMask[i] = word(date[:], 8*i), word(dateMask[:], 8*i)
	}
	for i := range t.want {
		t.want[i], t.mask[i], t.limit[i] = word(want[:], 8*i), word(mask[:], 8*i), word(limit[:], 8*i)
	}
}

func word(data []byte, at int) uint64 { return binary.LittleEndian.Uint64(data[at : at+8]) }

// Recall is the fast twin of Instant for data[start:end]. It declines unless a
// recent cell of that length had the same form and zone and, but for ISO 8601, the same date.
func (c *Clock) Recall(data []byte, start, end int) (int64, bool) {
	if uint(end-start) > longestTemplate {
		return 0, false
	}
	t := &c.templates[end-start]
	cell := (*[Slack]byte)(data[start : start+Slack])
	clock := (*[longestClock]byte)(cell[t.clockAt:])
	otherDate := (word(cell[:], 0)^t.date[0])&t.dateMask[0] | (word(cell[:], 8)^t.date[1])&t.dateMask[1]
	if otherDate != 0 && !t.moveTo(cell) {
		return 0, false
	}
	a := (word(clock[:], 0) ^ t.want[0]) & t.mask[0]
	b := (word(clock[:], 8) ^ t.want[1]) & t.mask[1]
	d := (word(clock[:], 16) ^ t.want[2]) & t.mask[2]
	strays := ((a + t.limit[0]) | a | (b + t.limit[1]) | b | (d + t.limit[2]) | d) & highBits
	pairs := a*10 + a>>8
	seconds := pairs&0xff*3600 + pairs>>24&0xff*60 + pairs>>48&0xff
	nanos := number.EightDigits(b>>8|d<<56)*10 + d>>8&0xff
	return t.midnight + int64(seconds*1e9+nanos), strays == 0 && seconds < secondsPerDay && t.known
}

// moveTo gives the template another ISO date, which spares daily data the slow parser.
func (t *template) moveTo(cell *[Slack]byte) bool {
	const dashes, digitLimits = 0xff0000ff00000000, 0x7f76767f76767676
	first, second := word(cell[:], 0), word(cell[:], 8)
	digits, tens, ones := first^0x2d30302d30303030, cell[8]-'0', cell[9]-'0'
	if !t.isoDate || (digits+digitLimits|digits)&highBits != 0 || tens > 9 || ones > 9 || (second^t.date[1])&t.dateMask[1]>>16 != 0 {
		return false
	}
	pairs := digits&^dashes*10 + digits>>8
	year, month, date := int(pairs&0xff*100+pairs>>16&0xff), int(pairs>>40&0xff), int(tens*10+ones)
	if year < FirstYear || year > LastYear || month < 1 || month > 12 || date < 1 || date > DaysIn(year, month) {
		return false
	}
	number := DayNumber(year, month, date)
	t.date, t.midnight, t.day = [2]uint64{first, second}, t.midnight+(number-t.day)*int64(day), number
	return true
}

// RecallRun converts cells from one on, as far as Teach has shown it how, and returns the first that is left.
func (c *Clock) RecallRun(out []int64, from int, cells *simd.Cells) int {
	return simd.Instants(out, from, cells, &c.patterns)
}

// Teach takes the cell, with its quotes and padding, whose part from start to end Recall has just read.
func (c *Clock) Teach(cell []byte, start, end int) {
	t := &c.templates[end-start]
	c.patterns.Learn(cell, start+t.clockAt, t.fields, t.fraction, t.midnight)
}
