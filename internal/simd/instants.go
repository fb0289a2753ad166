package simd

// PatternSize is the length of the longest cell that a Pattern can match.
const PatternSize = 48

// Pattern matches the date-times of one length that differ only in the time of day. The zero Pattern matches nothing.
type Pattern struct {
	// Byte i of a cell matches if cell[i]^want[i] <= limit[i]. A limit of 0 takes only want[i], and 0xff takes any byte.
	// With want '0', a limit of 5 takes the digits 0 to 5.
	want, limit [PatternSize]byte
	// digits holds two shuffles, one for each half of the cell's first 32 bytes.
	// Together they gather the digits of the time of day as HHMMSS0fffffffff, where f is the fraction of a second.
	digits [32]byte
	origin int64 // as in ClockDigits
	// The time of day, in tenths of a second, must be below tenthsBelow.
	// That refuses hours past 23, and makes the zero Pattern refuse every cell.
	tenthsBelow int64
}

// Patterns has a Pattern for each length of cell. Learn changes it, and so must not run concurrently with any other use.
type Patterns [PatternSize + 1]Pattern

// ClockDigits says which digits of a date-time may vary.
type ClockDigits struct {
	At         int   // where the time of day starts
	FirstField int   // 0 if the hour varies, and 1 if it is fixed
	Fields     int   // how many of hour, minute and second are written
	Fraction   int   // how many digits follow the seconds
	Origin     int64 // the instant at which all varying digits are zero, in nanoseconds since 1970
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
		offset := clock.At + fieldSize*field
		pattern.setDigit(offset, 2*field, 5)
		pattern.setDigit(offset+1, 2*field+1, 9)
	}
	for i := range clock.Fraction {
		pattern.setDigit(clock.At+3*fieldSize+i, fractionPlace+i, 9)
	}
}

// setDigit lets the cell's byte at offset be any digit up to highest, and sends it to a place in HHMMSS0fffffffff.
func (p *Pattern) setDigit(offset, place int, highest byte) {
	p.want[offset] = '0'
	p.limit[offset] = highest
	shuffle := p.digits[offset/16*16:]
	shuffle[place] = byte(offset % 16)
}
