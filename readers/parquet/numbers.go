package parquet

import (
	"encoding/binary"
	"math"
	"time"

	pq "github.com/parquet-go/parquet-go/format"
	"golang.org/x/sys/cpu"

	"tsthin/internal/number"
	"tsthin/internal/parquetrow"
	"tsthin/internal/simd"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// converter fills out from PLAIN values. It returns false if it cannot convert them all exactly.
type converter[T float64 | int64] func(out []T, plain []byte) bool

// toFloats is the converter from the leaf's numbers to floats.
func (l *leaf) toFloats(out []float64, plain []byte) bool {
	switch {
	case l.physicalType == pq.Double && !cpu.IsBigEndian:
		copy(table.BytesOf(out), plain[:8*len(out)])
		replaceFalseNulls(out)
	case l.Class == parquetrow.Float:
		for i := range out {
			out[i] = floatOf(plain[i*l.Width : (i+1)*l.Width])
		}
		replaceFalseNulls(out)
	case l.kind() == table.NumberColumn && l.Scale <= timestamp.MaxScale:
		divisor := float64(number.Pow10(l.Scale))
		for i := range out {
			value, fits := l.integerAt(plain, i)
			if !fits || value > number.ExactFloats || value < -number.ExactFloats {
				return false
			}
			out[i] = float64(value) / divisor
		}
	default:
		return false
	}
	return true
}

// replaceFalseNulls replaces each NaN that happens to have the bits of number.Null with an ordinary NaN.
func replaceFalseNulls(floats []float64) {
	if !simd.Contains(floats, number.Null()) {
		return
	}
	for i, value := range floats {
		if number.IsNull(value) {
			floats[i] = math.NaN()
		}
	}
}

// toMultiples fills out with PLAIN integers times a factor. It returns false if a product lies outside the range.
func (l *leaf) toMultiples(out []int64, plain []byte, factor int64, within table.Range) bool {
	// One unsigned comparison tests both ends of the range.
	least := within.From / factor
	span := uint64(within.Last/factor - least)
	if l.physicalType == pq.Int64 && l.Class != parquetrow.Unsigned && !cpu.IsBigEndian {
		copy(table.BytesOf(out), plain[:8*len(out)])
		for i, value := range out {
			if uint64(value-least) > span {
				return false
			}
			out[i] = value * factor
		}
		return true
	}
	for i := range out {
		value, fits := l.integerAt(plain, i)
		if l.physicalType == pq.Int96 {
			value, fits = int96Nanos(plain[i*l.Width:])
		}
		if !fits || uint64(value-least) > span {
			return false
		}
		out[i] = value * factor
	}
	return true
}

// integerAt returns the i-th value of a leaf that stores integers or the digits of decimals, if it fits an int64.
func (l *leaf) integerAt(plain []byte, i int) (int64, bool) {
	switch {
	case l.physicalType == pq.Int64:
		value := int64(binary.LittleEndian.Uint64(plain[8*i:]))
		return value, value >= 0 || l.Class != parquetrow.Unsigned
	case l.physicalType == pq.Int32 && l.Class == parquetrow.Unsigned:
		return int64(binary.LittleEndian.Uint32(plain[4*i:])), true
	case l.physicalType == pq.Int32:
		return int64(int32(binary.LittleEndian.Uint32(plain[4*i:]))), true
	case l.physicalType == pq.FixedLenByteArray && l.Class == parquetrow.Decimal:
		return bigEndianInteger(plain[i*l.Width : (i+1)*l.Width])
	}
	return 0, false
}

// bigEndianInteger reads two's complement of any width, if it fits an int64.
func bigEndianInteger(data []byte) (int64, bool) {
	value := int64(int8(data[0]))
	for _, b := range data[1:] {
		// Another byte would overflow if the shift loses bits.
		if value<<8>>8 != value {
			return 0, false
		}
		value = value<<8 | int64(b)
	}
	return value, true
}

// splitInt96 takes an INT96 timestamp apart into days since 1970 and nanoseconds of the day.
func splitInt96(value []byte) (day, nanos int64) {
	const julianDayOf1970 = 2440588
	nanos = int64(binary.LittleEndian.Uint64(value))
	day = int64(binary.LittleEndian.Uint32(value[8:])) - julianDayOf1970
	return day, nanos
}

// int96Nanos returns an INT96 timestamp in nanoseconds since 1970, if that fits an int64.
func int96Nanos(value []byte) (int64, bool) {
	const nanosPerDay = int64(24 * time.Hour)
	const dayLimit = math.MaxInt64/nanosPerDay - 1
	day, nanos := splitInt96(value)
	fits := max(day, -day) < dayLimit && nanos >= 0 && nanos < nanosPerDay
	return day*nanosPerDay + nanos, fits
}

// floatOf reads a float of 8, 4 or 2 bytes.
func floatOf(value []byte) float64 {
	switch len(value) {
	case 8:
		return math.Float64frombits(binary.LittleEndian.Uint64(value))
	case 4:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(value)))
	}
	return float16(binary.LittleEndian.Uint16(value))
}

// float16 reads IEEE half precision: a sign, 5 bits of exponent with a bias of 15, and 10 bits of fraction.
func float16(bits uint16) float64 {
	exponent := int(bits >> 10 & 31)
	fraction := float64(bits & 1023)
	var magnitude float64
	switch {
	case exponent == 0:
		magnitude = math.Ldexp(fraction, -24)
	case exponent < 31:
		magnitude = math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		magnitude = math.Inf(1)
	default:
		return math.NaN()
	}
	if bits>>15 == 1 {
		return -magnitude
	}
	return magnitude
}
