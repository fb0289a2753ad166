package timestamp

import (
	"errors"
	"time"

	"tsthin/internal/simd"
)

// These are the errors of a Clock with NeedOffset or with RefuseOffset.
var (
	ErrNoOffset = errors.New("has no offset")
	ErrOffset   = errors.New("has an offset")
)

// Clock turns the cells of one column into instants. It remembers the form of
// recent cells, so each goroutine needs its own.
type Clock struct {
	Spelling                 Spelling
	Zone                     *Zone // of readings without an offset; nil takes them as UTC
	NeedOffset, RefuseOffset bool  // a reading without an offset, or with one, is an error

	templates [longestTemplate + 1]template // by the length of the cell
	patterns  simd.Patterns                 // the templates of RecallRun
	loose     looseTemplate                 // for the cells that can have no template
}

// Instant returns the nanoseconds since 1970 that text means. When daylight saving ends, a local time may occur twice. instant
// is then its first occurrence, and repeat is the nanoseconds until the second. Otherwise repeat is zero.
func (c *Clock) Instant(text []byte) (instant, repeat int64, err error) {
	if instant, ok := c.RecallLoosely(text); ok {
		return instant, 0, nil
	}
	r, err := c.Spelling.parse(text)
	if err != nil {
		return 0, 0, err
	}
	if r.namesZone() {
		instant, repeat, err = c.placeNamed(r, text)
	} else {
		instant, repeat, err = c.Place(r)
	}
	if err == nil {
		c.learn(text, r, instant)
	}
	return instant, repeat, err
}

// RecallLoosely is like Recall, for the cells that can have no template. It is slower, and needs no slack.
func (c *Clock) RecallLoosely(text []byte) (int64, bool) {
	return c.loose.recall(text)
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
	const second = int64(time.Second)
	return first*second + FloorMod(r.Clock, second), (last - first) * second, nil
}

// RecallRun is the vector twin of Recall. It converts cells into out, starting at the index from. It goes on while the cells
// match one that Teach was given, and then while they match the loose template. It returns the index of the first cell that it
// has not converted.
func (c *Clock) RecallRun(out []int64, from int, cells *simd.Cells) int {
	from = simd.Instants(out, from, cells, &c.patterns)
	return c.loose.recallRun(out, from, cells)
}

// Teach lets RecallRun read cells like this one. cell includes its quotes and padding,
// and Recall must just have read cell[start:end].
func (c *Clock) Teach(cell []byte, start, end int) {
	t := &c.templates[end-start]
	c.patterns.Learn(cell, simd.ClockDigits{
		At:         start + t.layout.start,
		FirstField: t.layout.firstVaryingPart(),
		Fields:     t.layout.parts,
		Fraction:   t.layout.fractionDigits,
		Origin:     t.origin,
	})
}
