package number

import (
	"math"
	"math/big"
	"math/bits"
)

// Wide is a 128-bit two's complement integer. Its arithmetic wraps, so a
// result that fits is right even when a step on the way did not fit.
type Wide struct{ High, Low uint64 }

// WideOf extends i.
func WideOf(i int64) Wide { return Wide{uint64(i >> 63), uint64(i)} }

// Add returns w + v.
func (w Wide) Add(v Wide) Wide {
	low, carry := bits.Add64(w.Low, v.Low, 0)
	high, _ := bits.Add64(w.High, v.High, carry)
	return Wide{high, low}
}

// Sub returns w - v.
func (w Wide) Sub(v Wide) Wide {
	low, borrow := bits.Sub64(w.Low, v.Low, 0)
	high, _ := bits.Sub64(w.High, v.High, borrow)
	return Wide{high, low}
}

// Mul returns w * v.
func (w Wide) Mul(v Wide) Wide {
	high, low := bits.Mul64(w.Low, v.Low)
	return Wide{high + w.High*v.Low + w.Low*v.High, low}
}

// Abs returns |w|.
func (w Wide) Abs() Wide {
	sign := uint64(int64(w.High) >> 63)
	return Wide{w.High ^ sign, w.Low ^ sign}.Sub(Wide{sign, sign})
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
	size := w.Abs()
	shift := uint(bits.Len64(size.High))
	top := size.High<<(64-shift) | size.Low>>shift
	if size.Low<<(64-shift) != 0 {
		top |= 1 // Keeps a tie from hiding the bits that were shifted out.
	}
	return math.Copysign(math.Ldexp(float64(top), int(shift)), float64(int64(w.High)))
}

// Scaled returns n / 2^exponent, wrapped. n must be finite and a multiple of 2^exponent.
func (n Number) Scaled(exponent int) Wide {
	mantissa, own := Split(n.Float)
	w := shifted(mantissa, own-exponent)
	if n.Residual != 0 {
		w = w.Add(shifted(int64(n.Residual), -exponent))
	}
	return w
}

func shifted(i int64, by int) Wide {
	switch {
	case by <= 0:
		return WideOf(i >> uint(-by))
	case by < 64:
		return Wide{uint64(i >> uint(64-by)), uint64(i) << uint(by)}
	}
	return Wide{High: uint64(i) << uint(by-64)}
}

// Split returns the finite f as mantissa * 2^exponent.
func Split(f float64) (mantissa int64, exponent int) {
	raw := math.Float64bits(f)
	mantissa, exponent = int64(raw&(1<<52-1)), int(raw>>52&0x7ff)
	if exponent == 0 {
		exponent = 1
	} else {
		mantissa |= 1 << 52
	}
	sign := int64(raw) >> 63
	return mantissa ^ sign - sign, exponent - 1075
}
