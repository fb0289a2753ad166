package number

import (
	"math"
	"math/big"
	"math/bits"
)

// Wide is a 128-bit two's complement integer. Its arithmetic wraps, so a
// result that fits is right even when a step on the way did not fit.
type Wide struct{ High, Low uint64 }

// WideOf returns i in 128 bits.
func WideOf(i int64) Wide { return Wide{High: uint64(i >> 63), Low: uint64(i)} }

// Add returns w + v.
func (w Wide) Add(v Wide) Wide {
	low, carry := bits.Add64(w.Low, v.Low, 0)
	high, _ := bits.Add64(w.High, v.High, carry)
	return Wide{High: high, Low: low}
}

// Sub returns w - v.
func (w Wide) Sub(v Wide) Wide {
	low, borrow := bits.Sub64(w.Low, v.Low, 0)
	high, _ := bits.Sub64(w.High, v.High, borrow)
	return Wide{High: high, Low: low}
}

// Mul returns w * v.
func (w Wide) Mul(v Wide) Wide {
	high, low := bits.Mul64(w.Low, v.Low)
	return Wide{High: high + w.High*v.Low + w.Low*v.High, Low: low}
}

// Abs returns |w|.
func (w Wide) Abs() Wide {
	sign := uint64(int64(w.High) >> 63) // All ones for a negative w, which is then inverted and raised by one.
	return Wide{High: w.High ^ sign, Low: w.Low ^ sign}.Sub(Wide{High: sign, Low: sign})
}

// Less compares as signed integers.
func (w Wide) Less(v Wide) bool {
	return int64(w.High) < int64(v.High) || w.High == v.High && w.Low < v.Low
}

// Int64 returns w if it fits.
func (w Wide) Int64() (int64, bool) { return int64(w.Low), w == WideOf(int64(w.Low)) }

// Big returns w as a new big.Int.
func (w Wide) Big() *big.Int {
	i := big.NewInt(int64(w.High))
	return i.Add(i.Lsh(i, 64), new(big.Int).SetUint64(w.Low))
}

// Float returns the float64 nearest to w.
func (w Wide) Float() float64 {
	if i, ok := w.Int64(); ok {
		return float64(i)
	}
	magnitude := w.Abs()
	shift := uint(bits.Len64(magnitude.High))
	top := magnitude.High<<(64-shift) | magnitude.Low>>shift
	if magnitude.Low<<(64-shift) != 0 {
		top |= 1 // Bits were shifted out, so this must not round as a tie.
	}
	return math.Copysign(math.Ldexp(float64(top), int(shift)), float64(int64(w.High)))
}

// Scaled returns n / 2^exponent, wrapped. n must be finite and a multiple of 2^exponent.
func (n Number) Scaled(exponent int) Wide {
	mantissa, floatExponent := Split(n.Float)
	w := shifted(mantissa, floatExponent-exponent)
	if n.Residual != 0 {
		w = w.Add(shifted(int64(n.Residual), -exponent))
	}
	return w
}

// shifted returns i * 2^by, rounded down and wrapped.
func shifted(i int64, by int) Wide {
	switch {
	case by <= 0:
		return WideOf(i >> uint(-by))
	case by < 64:
		return Wide{High: uint64(i >> uint(64-by)), Low: uint64(i) << uint(by)}
	}
	return Wide{High: uint64(i) << uint(by-64)}
}

// Split returns the finite f as mantissa * 2^exponent.
func Split(f float64) (mantissa int64, exponent int) {
	raw := math.Float64bits(f)
	mantissa = int64(raw & (1<<52 - 1))
	exponent = int(raw >> 52 & 0x7ff)
	if exponent == 0 {
		exponent = 1 // A subnormal number has no implied leading bit.
	} else {
		mantissa |= 1 << 52
	}
	sign := int64(raw) >> 63 // All ones for a negative f, whose mantissa is negated without a branch.
	return mantissa ^ sign - sign, exponent - 1075
}
