package parquet

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"time"

	"tsthin/internal/number"
)

const nanosPerMicro = 1000

// value is a cell, converted to each type that holds it without loss.
type value struct {
	fits    Type  // the set of those types
	integer int64 // for Int, for Bool (0 or 1) and for nanos
	micros  int64
	float   float64
}

func instantValue(nanoseconds int64) value {
	v := value{fits: String | nanos, integer: nanoseconds, micros: nanoseconds / nanosPerMicro}
	if nanoseconds%nanosPerMicro == 0 {
		v.fits |= micros
	}
	return v
}

// timeLayout returns the layout in which the Parquet reader spells instants (if utc is set) or clock readings.
// time.Parse also accepts a fraction after the seconds.
func timeLayout(utc bool) string {
	if utc {
		return time.RFC3339
	}
	return "2006-01-02T15:04:05"
}

// timestampValue is instantValue for text. Microseconds reach years that nanoseconds do not, such as 9999.
func timestampValue(layout string, text []byte) value {
	moment, err := time.Parse(layout, string(text))
	if err != nil {
		return value{fits: String}
	}
	v := value{fits: String, integer: moment.UnixNano(), micros: moment.UnixMicro()}
	if time.Unix(0, v.integer).Equal(moment) {
		v.fits |= nanos
	}
	if time.UnixMicro(v.micros).Equal(moment) {
		v.fits |= micros
	}
	return v
}

func boolValue(truth bool) value {
	v := value{fits: String | Bool}
	if truth {
		v.integer = 1
	}
	return v
}

// smallFloatValue is numberValue for a computed float below 2^53, which is spelled as an integer if it is one.
func smallFloatValue(f float64) value {
	v := value{fits: String | Float, integer: int64(f), float: f}
	if float64(v.integer) == f {
		v.fits |= Int
	}
	return v
}

// integerValue is numberValue for a computed integer.
func integerValue(i int64) value {
	n := number.FromInt(i)
	if n.Residual == 0 {
		return value{fits: String | Int | Float, integer: i, float: n.Float}
	}
	var room [len("-9223372036854775808")]byte
	return largeIntegerValue(strconv.AppendInt(room[:0], i, 10), n)
}

// numberValue converts the text of a number. It fits Int only if it is spelled as an integer, so that 2.0 stays a float.
func numberValue(text []byte) value {
	n, _ := number.Parse(text)
	v := value{fits: String | Float, float: n.Float}
	switch magnitude := math.Abs(n.Float); {
	case magnitude < number.ExactFloats:
		v.integer = int64(n.Float)
		if float64(v.integer) == n.Float && number.IsInteger(text) {
			v.fits |= Int
		}
	case number.IsInteger(text):
		return largeIntegerValue(text, n)
	case magnitude > math.MaxFloat64 && !number.IsNaNOrInfinity(text):
		v.fits = String // It is finite, but beyond any float.
	}
	return v
}

// largeIntegerValue is for an integer that a float may not hold exactly.
func largeIntegerValue(text []byte, n number.Number) value {
	integer, _, err := number.Fixed(text, 0)
	fitsInt := err == nil
	v := value{fits: String, integer: integer, float: n.Float}
	if fitsInt {
		v.fits |= Int
	}
	// A large float is spelled with zeros in place of its last digits. Such text fits Float too, as it is spelled the same again.
	isExact := fitsInt && n.Residual == 0
	if isExact || bytes.Equal(number.AppendFloat(nil, n.Float, 64), text) {
		v.fits |= Float
	}
	return v
}

// decimalValue is numberValue for a column of Parquet decimals. A decimal fits Float only if it loses no digit.
func decimalValue(text []byte) value {
	v := numberValue(text)
	if !number.IsShort(text) && !number.SameDecimal(number.AppendFloat(nil, v.float, 64), text) {
		v.fits &^= Float
	}
	return v
}

// epochValue is decimalValue for a time in epoch counts, but also lets a count fit Float if it is a float printed with extra
// digits. So a float that was printed with %.9f stays a float, but true nanoseconds do not.
func epochValue(text []byte) value {
	v := decimalValue(text)
	if v.fits.has(Float) {
		return v
	}
	printed := strconv.AppendFloat(nil, v.float, 'e', number.DigitCount(text)-1, 64)
	if number.SameDecimal(printed, text) {
		return numberValue(text)
	}
	return v
}

// pinnedValue converts a cell of a column whose type the user chose.
// It goes by what the cell means rather than by how it is spelled: 2.0 is an integer, and 1 is a boolean.
func pinnedValue(text []byte) value {
	switch strings.ToLower(string(text)) {
	case "true":
		return value{fits: Bool, integer: 1}
	case "false":
		return value{fits: Bool}
	}
	var v value
	if n, ok := number.Parse(text); ok {
		v.fits |= Float
		v.float = n.Float
	}
	if integer, exact, _ := number.Fixed(text, 0); exact {
		v.fits |= Int
		v.integer = integer
		if integer == 0 || integer == 1 {
			v.fits |= Bool
		}
	}
	return v
}
