package timestamp

import "bytes"

// cursor takes the parts of a date-time off the front of a text. A method that fails may have moved it.
type cursor struct {
	text   []byte
	at     int
	packed bool // the date was digits alone, so the clock's digits may follow at once
}

func isDigit(b byte) bool  { return b-'0' <= 9 }
func isLetter(b byte) bool { return lower(b)-'a' < 26 }

// lower returns the lower case of an ASCII letter. It turns no other byte into a letter.
func lower(b byte) byte { return b | 0x20 }

func (c *cursor) done() bool { return c.at == len(c.text) }

// peek returns the next byte, or zero at the end.
func (c *cursor) peek() byte {
	if c.done() {
		return 0
	}
	return c.text[c.at]
}

// take moves past the next byte if that is b.
func (c *cursor) take(b byte) bool {
	if c.done() || c.text[c.at] != b {
		return false
	}
	c.at++
	return true
}

// wideSpaces are the no-break spaces. Recent versions of ICU put the narrow one before AM and PM.
var wideSpaces = []string{"\u202f", "\u00a0"}

// spaces moves past any spaces, and reports whether there were some.
func (c *cursor) spaces() bool {
	start := c.at
	for c.peek() == ' ' {
		c.at++
	}
	if c.peek() >= 0x80 {
		for _, space := range wideSpaces {
			if bytes.HasPrefix(c.text[c.at:], []byte(space)) {
				c.at += len(space)
			}
		}
	}
	return c.at > start
}

// digits reads up to limit digits, and returns their value and their number.
func (c *cursor) digits(limit int) (value, count int) {
	for count < limit && isDigit(c.peek()) {
		value = value*10 + int(c.text[c.at]-'0')
		c.at++
		count++
	}
	return value, count
}

// word takes a run of ASCII letters, which may be empty.
func (c *cursor) word() []byte {
	start := c.at
	for isLetter(c.peek()) {
		c.at++
	}
	return c.text[start:c.at]
}
