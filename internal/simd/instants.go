package simd

// PatternSize is the length of the longest cell that a Pattern can match.
const PatternSize = 48

// Pattern matches the date-times of one length that differ only in the time of day. The zero Pattern matches nothing.
type Pattern struct {
	// A byte matches if it XOR want is at most its limit. A limit of zero asks for the very byte, and 0xff for any.
	want, limit [PatternSize]byte
	// digits has a shuffle for each 16 of the cell's first 32 bytes. Together they gather the digits HHMMSS0fffffffff.
	digits [32]byte
	origin int64 // as in ClockDigits
	// The time of day, in tenths of a second, must be below this. That refuses hours past 23, and all for a zero Pattern.
	tenthsBelow int64
}

// Patterns has a Pattern for each length. Learn must not run beside any other use of it.
type Patterns [PatternSize + 1]Pattern

// ClockDigits says which digits of a date-time may vary.
type ClockDigits struct {
	At         int   // where the time of day starts
	FirstField int   // 0 if the hour varies, and 1 if it is fixed
	Fields     int   // how many of hour, minute and second are written
	Fraction   int   // how many digits follow the seconds
	Origin     int64 // the instant at which all that vary are zero, in nanoseconds since 1970
}

// Learn makes a cell the pattern for its length, unless it is too long for the kernel.
func (p *Patterns) Learn(cell []byte, clock ClockDigits) {
	const (
		fieldSize     = len("00:")
		fractionPlace = len("HHMMSS0")
		tenthsPerDay  = 24 * 60 * 60 * 10
	)
	if len(cell) > PatternSize || clock.At+fieldSize*clock.Fields+clock.Fraction > len(p[0].digits) {
		return
	}
	pattern := &p[len(cell)]
	*pattern = Pattern{origin: clock.Origin, tenthsBelow: tenthsPerDay}
	copy(pattern.want[:], cell)
	for i := len(cell); i < PatternSize; i++ {
		pattern.limit[i] = 0xff
	}
	for i := range pattern.digits {
		pattern.digits[i] = zeroByte
	}
	for field := clock.FirstField; field < clock.Fields; field++ {
		at := clock.At + fieldSize*field
		pattern.setDigit(at, 2*field, 5)
		pattern.setDigit(at+1, 2*field+1, 9)
	}
	for i := range clock.Fraction {
		pattern.setDigit(clock.At+3*fieldSize+i, fractionPlace+i, 9)
	}
}

// setDigit lets the cell's byte at be any digit up to highest, and sends it to a place in HHMMSS0fffffffff.
func (p *Pattern) setDigit(at, place int, highest byte) {
	p.want[at] = '0'
	p.limit[at] = highest
	shuffle := p.digits[at/16*16:]
	shuffle[place] = byte(at % 16)
}
