package number

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// Scientific is a number whose magnitude is Digits * 10^Power. The zero value stands for a text that was declined.
type Scientific struct {
	Digits     uint64
	Power      int32
	IsRead     bool // false if the text was declined
	IsNegative bool
	IsFraction bool // it is spelled with a mark or an exponent
}

// Scan reads data[start:end]: an optional sign, up to 24 bytes of digits and a mark, and an optional exponent. It declines
// more than 19 significant digits, and more than three digits in the exponent. data must have Slack bytes before end.
func Scan(data []byte, start, end int, mark byte) Scientific {
	// Signs are unpredictable, so the code does not branch on them.
	first := data[start]
	start += signLength(first)
	exponent, digitsEnd := cutExponent(data, start, end)
	n := digitsEnd - start
	if n < 1 || n > 24 {
		return Scientific{}
	}
	digits, places, ok := shortDigits(data, digitsEnd, min(n, 16), mark)
	hasMark := data[digitsEnd-1-places] == mark
	if n > 16 {
		// high is the part before the last 16 bytes. Its limit keeps the total within 19 digits.
		high, nonDigits := digitsBefore(data, digitsEnd-16, n-16)
		highWeight, highLimit := uint64(1e16), uint64(1e3)
		if hasMark {
			highWeight, highLimit = 1e15, 1e4
			ok = ok && nonDigits == 0
		} else if nonDigits != 0 {
			high, places, hasMark = dropMark(high, nonDigits, mark)
			ok = ok && hasMark
			places += 16
		}
		high = EightDigits(high)
		digits += high * highWeight
		ok = ok && high < highLimit
	}
	if !ok {
		return Scientific{}
	}
	isFraction := hasMark || digitsEnd != end
	power := int32(exponent - places)
	return Scientific{Digits: digits, Power: power, IsRead: true, IsNegative: first == '-', IsFraction: isFraction}
}

// oneIf turns a bool into 1 or 0. It compiles to code without a branch.
func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// signLength returns 1 for a plus or a minus, and else 0. The codes of those two differ by 2, so one test finds both.
func signLength(b byte) int { return oneIf((b-'+')&^2 == 0) }

// cutExponent returns the exponent of up to three digits that data[start:end] ends with, and the index of its e or E. If there
// is no exponent, or nothing before it, the results are zero and end.
func cutExponent(data []byte, start, end int) (exponent, letterAt int) {
	tail := binary.BigEndian.Uint64(data[end-8 : end]) // The last byte is the lowest.
	digits := 0
	for weight := 1; isDigit(byte(tail)) && digits < 3; weight *= 10 {
		exponent += weight * int(byte(tail)-'0')
		tail >>= 8
		digits++
	}
	letterAt = end - digits - 1
	if byte(tail) == '-' {
		exponent = -exponent
	}
	if signLength(byte(tail)) != 0 {
		tail >>= 8
		letterAt--
	}
	if !isExponentLetter(byte(tail)) || digits == 0 || letterAt <= start {
		return 0, end
	}
	return exponent, letterAt
}

// Long is the fast twin of Parse for floats as programs and instruments print them, with many digits or an exponent.
func Long(data []byte, start, end int, mark byte) (float64, bool) {
	return Scan(data, start, end, mark).Float()
}

// Float returns the nearest float64. It declines powers of ten beyond its tables, and integers that a float may not hold
// exactly.
func (s Scientific) Float() (float64, bool) {
	places := int(-s.Power)
	var magnitude float64
	switch {
	case s.Digits < 1e15 && uint(places) < uint(len(powersOfTen)):
		// Both operands are exact, so the quotient is rounded correctly. The limit is 1e15 rather than 2^53 so that
		// floats printed with 16 or 17 digits all take the next case, which keeps the branch predictable.
		magnitude = float64(int64(s.Digits)) / powersOfTen[places]
	case s.IsFraction && uint(places) < uint(len(powersOfFive)):
		magnitude = quotient(s.Digits, places)
	case s.Digits <= ExactFloats && uint(s.Power) < uint(len(powersOfTen)):
		magnitude = float64(int64(s.Digits)) * powersOfTen[s.Power]
	default:
		return 0, false
	}
	signBit := uint64(oneIf(s.IsNegative)) << 63
	return math.Float64frombits(math.Float64bits(magnitude) | signBit), s.IsRead
}

// Fixed is the fast twin of the function Fixed. ok is false if it declines the number.
func (s Scientific) Fixed(scale int) (ticks int64, exact, ok bool) {
	shift := int(s.Power) + scale
	if !s.IsRead || max(shift, -shift) >= len(wholePowersOfTen) {
		return 0, false, false
	}
	var overflow, magnitude, remainder uint64
	if shift >= 0 {
		overflow, magnitude = bits.Mul64(s.Digits, wholePowersOfTen[shift])
	} else {
		divisor := wholePowersOfTen[-shift]
		magnitude, remainder = s.Digits/divisor, s.Digits%divisor
		magnitude += uint64(oneIf(remainder >= divisor/2))
	}
	ticks = int64(magnitude)
	if s.IsNegative {
		ticks = -ticks
	}
	return ticks, remainder == 0, overflow == 0 && magnitude <= math.MaxInt64
}

// These tables hold all the powers that fit uint64.
var (
	wholePowersOfTen = [20]uint64(powersOf(10, 20))
	powersOfFive     = [28]uint64(powersOf(5, 28))
)

func powersOf(base uint64, count int) []uint64 {
	powers := []uint64{1}
	for len(powers) < count {
		powers = append(powers, base*powers[len(powers)-1])
	}
	return powers
}

// quotient returns the float nearest to digits / 10^places, which is digits / 5^places / 2^places.
// The integer division yields at least 62 bits. A remainder sets the lowest one, so that only a true tie rounds as a tie.
func quotient(digits uint64, places int) float64 {
	digitsShift := bits.LeadingZeros64(digits)
	divisorShift := bits.LeadingZeros64(powersOfFive[places])
	digits <<= digitsShift & 63
	whole, remainder := bits.Div64(digits>>2, digits<<62, powersOfFive[places]<<divisorShift)
	exponent := divisorShift - digitsShift - 62 - places
	powerOfTwo := math.Float64frombits(uint64(1023+exponent) << 52)
	return float64(int64(whole|min(remainder, 1))) * powerOfTwo
}
