package parquet

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/internal/number"
	"tsthin/internal/parquetrow"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// appendText spells a value as CSV output does.
func (l *leaf) appendText(dst, value []byte) ([]byte, table.CellKind) {
	switch l.Class {
	case parquetrow.Boolean:
		return strconv.AppendBool(dst, value[0] != 0), table.Bool
	case parquetrow.Signed, parquetrow.Unsigned:
		integer, fits := l.integerAt(value, 0)
		if !fits {
			return strconv.AppendUint(dst, uint64(integer), 10), table.Number
		}
		return strconv.AppendInt(dst, integer, 10), table.Number
	case parquetrow.Float:
		return number.AppendFloat(dst, floatOf(value), max(8*len(value), 32)), table.Number
	case parquetrow.Decimal:
		return l.appendDecimal(dst, value), table.Number
	case parquetrow.Date, parquetrow.TimeOfDay, parquetrow.Timestamp:
		return l.appendTime(dst, value), table.String
	case parquetrow.UUID:
		return fmt.Appendf(dst, "%x-%x-%x-%x-%x", value[:4], value[4:6], value[6:8], value[8:10], value[10:]), table.String
	case parquetrow.Binary:
		// Old writers leave text unmarked, so only what cannot be text is escaped.
		if !utf8.Valid(value) {
			for _, b := range value {
				dst = fmt.Appendf(dst, `\x%02X`, b)
			}
			return dst, table.String
		}
	}
	return append(dst, value...), table.String
}

func floatOf(value []byte) float64 {
	switch len(value) {
	case 8:
		return math.Float64frombits(binary.LittleEndian.Uint64(value))
	case 4:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(value)))
	}
	half := binary.LittleEndian.Uint16(value)
	exponent, fraction := int(half>>10&31), float64(half&1023)
	size := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		size = math.Ldexp(fraction, -24)
	case exponent == 31 && fraction == 0:
		size = math.Inf(1)
	case exponent == 31:
		return math.NaN()
	}
	return math.Copysign(size, float64(int16(half)))
}

func (l *leaf) appendDecimal(dst, value []byte) []byte {
	start := len(dst)
	if integer, fits := l.integerAt(value, 0); fits {
		dst = strconv.AppendInt(dst, integer, 10)
	} else {
		wide := new(big.Int).SetBytes(value)
		if len(value) > 0 && value[0] >= 0x80 {
			wide.Sub(wide, new(big.Int).Lsh(big.NewInt(1), uint(8*len(value))))
		}
		dst = wide.Append(dst, 10)
	}
	if l.Scale == 0 {
		return dst
	}
	if dst[start] == '-' {
		start++
	}
	for len(dst)-start <= l.Scale {
		dst = slices.Insert(dst, start, '0')
	}
	return slices.Insert(dst, len(dst)-l.Scale, '.')
}

// julian takes an INT96 apart into days since 1970 and nanoseconds.
func julian(value []byte) (day, nanos int64) {
	const epoch = 2440588
	return int64(binary.LittleEndian.Uint32(value[8:])) - epoch, int64(binary.LittleEndian.Uint64(value))
}

func (l *leaf) appendTime(dst, value []byte) []byte {
	var moment time.Time
	switch count, _ := l.integerAt(value, 0); {
	case l.stored == pq.Int96:
		day, nanos := julian(value)
		moment = time.Unix(day*86400, nanos)
	case l.Class == parquetrow.Date:
		return time.Unix(count*86400, 0).UTC().AppendFormat(dst, time.DateOnly)
	default:
		perSecond := int64(time.Second / l.Unit)
		moment = time.Unix(timestamp.FloorDiv(count, perSecond), timestamp.FloorMod(count, perSecond)*int64(l.Unit))
	}
	if l.Class == parquetrow.TimeOfDay {
		return moment.UTC().AppendFormat(dst, "15:04:05.999999999")
	}
	if dst = timestamp.AppendClock(dst, moment); l.UTC {
		return append(dst, 'Z')
	}
	return dst
}
