package simd

import "math"

// Cells is one column within a block of text. Cell i lies after Bounds[i*Stride]
// and ends Trim bytes before Bounds[i*Stride+1]. The kernels check no bounds:
// Data must reach 16 bytes before each cell's end, and PatternSize bytes past its start.
type Cells struct {
	Data   []byte
	Bounds []uint32
	Stride int
	Trim   int
}

// Span returns where the i-th cell lies.
func (c *Cells) Span(i int) (start, end int) {
	pair := c.Bounds[i*c.Stride : i*c.Stride+2]
	return int(pair[0]) + 1, int(pair[1]) - c.Trim
}

// PatternSize is the length of the longest cell that a Pattern can match.
const PatternSize = 48

// Pattern matches the date-times of one length that differ only in the time of day. The zero Pattern matches nothing.
type Pattern struct {
	// A byte matches if it XOR want is at most its limit.
	want, limit [PatternSize]byte
	// For each half of the first 32 bytes, where the digits of HHMMSS0fffffffff come from.
	digits      [32]byte
	midnight    int64
	tenthsBelow int64
}

// Patterns has a Pattern for each length.
type Patterns [PatternSize + 1]Pattern

const absent = 0x80 // makes a shuffle give zero

// Learn takes a cell with so many of hour, minute and second at clockAt, and so many digits of fraction.
func (p *Patterns) Learn(cell []byte, clockAt, fields, fraction int, midnight int64) {
	if len(cell) > PatternSize || clockAt+3*fields+fraction > 32 {
		return
	}
	own := &p[len(cell)]
	*own = Pattern{midnight: midnight, tenthsBelow: 864_000}
	for i := copy(own.want[:], cell); i < PatternSize; i++ {
		own.limit[i] = 0xff
	}
	for i := range own.digits {
		own.digits[i] = absent
	}
	digit := func(at, place int, highest byte) {
		own.want[at], own.limit[at], own.digits[at&16+place] = '0', highest, byte(at&15)
	}
	for field := range fields {
		digit(clockAt+3*field, 2*field, 5)
		digit(clockAt+3*field+1, 2*field+1, 9)
	}
	for i := range fraction {
		digit(clockAt+9+i, 7+i, 9)
	}
}

// recipe turns the 16 bytes that end with a decimal into its digits alone, and those into its value.
type recipe struct {
	shuffle [16]byte
	divisor float64 // NaN if the cell is not for the kernel
	_       [8]byte
}

// recipes go by a cell's length, its sign, and how many bytes follow the last mark.
type recipes [18][2][32]recipe

func newRecipes() *recipes {
	all := new(recipes)
	for length := range all {
		for sign := range all[length] {
			for after := range 17 {
				all[length][sign][after].fill(length, sign, after)
			}
		}
	}
	return all
}

func (r *recipe) fill(length, sign, after int) {
	digits, places, marked := length-sign, 0, after < length-sign
	if marked {
		digits, places = digits-1, after
	}
	if r.divisor = math.Pow10(places) * float64(1-2*sign); length > 16 || digits < 1 || digits > 15 {
		r.divisor = math.NaN()
	}
	for back := range r.shuffle {
		switch from := &r.shuffle[15-back]; {
		case back >= digits:
			*from = absent
		case marked && back >= places:
			*from = byte(14 - back)
		default:
			*from = byte(15 - back)
		}
	}
}
