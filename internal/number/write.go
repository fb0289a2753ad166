package number

import (
	"bytes"
	"math"
	"strconv"
)

// Append writes an integer with all its digits, and any other number as AppendFloat does.
func (n Number) Append(dst []byte) []byte {
	magnitude := math.Abs(n.Float)
	fitsUint64 := magnitude < 1<<64 || magnitude == 1<<64 && n.Residual != 0
	if magnitude < ExactFloats || !fitsUint64 {
		return AppendFloat(dst, n.Float, 64)
	}
	if n.Float < 0 {
		dst = append(dst, '-')
		n = n.Negated()
	}
	// The float 2^64 cannot be converted to uint64, but its half can. Doubling then wraps to zero, and adding the negative
	// residual wraps back to the right value.
	return strconv.AppendUint(dst, uint64(magnitude/2)*2+uint64(n.Residual), 10)
}

// AppendFloat writes the shortest text that reads back as f, the way JSON does.
func AppendFloat(dst []byte, f float64, bitSize int) []byte {
	magnitude := math.Abs(f)
	switch {
	case bitSize == 64 && magnitude >= 1e-6 && magnitude < ExactFloats:
		return appendUsual(dst, f)
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case magnitude == 0 || magnitude >= 1e-6 && magnitude < 1e21:
		return strconv.AppendFloat(dst, f, 'f', -1, bitSize)
	}
	dst = strconv.AppendFloat(dst, f, 'e', -1, bitSize)
	if n := len(dst); dst[n-3] == '-' && dst[n-2] == '0' {
		dst = append(dst[:n-2], dst[n-1]) // 1e-07 becomes 1e-7.
	}
	return dst
}

// AppendFixed writes ticks divided by 10^scale, with no trailing zeros.
func AppendFixed(dst []byte, ticks int64, scale int) []byte {
	magnitude := uint64(ticks)
	if ticks < 0 {
		dst = append(dst, '-')
		magnitude = -magnitude
	}
	unit := uint64(Pow10(scale))
	dst = strconv.AppendUint(dst, magnitude/unit, 10)
	if magnitude%unit == 0 {
		return dst
	}
	// Adding the unit keeps the fraction's leading zeros. The point then replaces the 1 in front of them.
	point := len(dst)
	dst = strconv.AppendUint(dst, magnitude%unit+unit, 10)
	dst[point] = '.'
	for dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	return dst
}

// AppendJSON rewrites a plain number in JSON's stricter syntax, losing no significant digit.
// It fails for NaN and the infinities.
func AppendJSON(dst, text []byte) ([]byte, bool) {
	var d decimal
	if !d.read(text) {
		return dst, false
	}
	if d.negative {
		dst = append(dst, '-')
	}
	whole := bytes.TrimLeft(d.whole, "0")
	if len(whole) == 0 {
		dst = append(dst, '0')
	}
	dst = append(dst, whole...)
	if len(d.fraction) > 0 {
		dst = append(dst, '.')
		dst = append(dst, d.fraction...)
	}
	if d.integer {
		return dst, true
	}
	// An exponent is copied as it is.
	for i := len(text) - 1; i > 0 && text[i] != '.'; i-- {
		if isExponentLetter(text[i]) {
			return append(dst, text[i:]...), true
		}
	}
	return dst, true
}
