package parquet

import (
	"fmt"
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

// appendText appends a value as CSV output shows it, except that a duration lacks its unit.
// A byte array must be passed without the length that PLAIN puts in front of it.
func (l *leaf) appendText(dst, value []byte) ([]byte, table.CellKind) {
	switch l.Class {
	case parquetrow.Boolean:
		return strconv.AppendBool(dst, value[0] != 0), table.Bool
	case parquetrow.Signed, parquetrow.Unsigned:
		integer, fits := l.integerAt(value, 0)
		if !fits { // It is a uint64 with the top bit set.
			return strconv.AppendUint(dst, uint64(integer), 10), table.Number
		}
		return number.AppendInt(dst, integer), table.Number
	case parquetrow.Float:
		return number.AppendFloat(dst, floatOf(value), max(8*len(value), 32)), table.Number
	case parquetrow.Decimal:
		return l.appendDecimal(dst, value), table.Number
	case parquetrow.Duration:
		count, _ := l.integerAt(value, 0)
		return number.AppendFixed(dst, count, l.Scale), table.Number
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

func (l *leaf) appendDecimal(dst, value []byte) []byte {
	start := len(dst)
	if integer, fits := l.integerAt(value, 0); fits {
		dst = strconv.AppendInt(dst, integer, 10)
	} else {
		dst = bigInteger(value).Append(dst, 10)
	}
	if l.Scale == 0 {
		return dst
	}
	if dst[start] == '-' {
		start++
	}
	// Zeros in front give the number a digit before its point.
	for len(dst)-start <= l.Scale {
		dst = slices.Insert(dst, start, '0')
	}
	return slices.Insert(dst, len(dst)-l.Scale, '.')
}

// bigInteger reads big-endian two's complement of any width.
func bigInteger(data []byte) *big.Int {
	integer := new(big.Int).SetBytes(data)
	if len(data) > 0 && data[0] >= 0x80 {
		modulus := new(big.Int).Lsh(big.NewInt(1), uint(8*len(data)))
		integer.Sub(integer, modulus)
	}
	return integer
}

func (l *leaf) appendTime(dst, value []byte) []byte {
	moment := l.timeOf(value)
	switch l.Class {
	case parquetrow.Date:
		return moment.UTC().AppendFormat(dst, time.DateOnly)
	case parquetrow.TimeOfDay:
		return moment.UTC().AppendFormat(dst, "15:04:05.999999999")
	}
	dst = timestamp.AppendClock(dst, moment)
	if l.UTC {
		return append(dst, 'Z')
	}
	return dst
}

// timeOf converts a date, a time of day or a timestamp. It counts in seconds, since nanoseconds overflow after the year 2262.
func (l *leaf) timeOf(value []byte) time.Time {
	const secondsPerDay = 86400
	if l.physicalType == pq.Int96 {
		day, nanos := splitInt96(value)
		return time.Unix(day*secondsPerDay, nanos)
	}
	count, _ := l.integerAt(value, 0)
	if l.Class == parquetrow.Date {
		return time.Unix(count*secondsPerDay, 0)
	}
	perSecond := int64(time.Second / l.Unit)
	return time.Unix(timestamp.FloorDiv(count, perSecond), timestamp.FloorMod(count, perSecond)*int64(l.Unit))
}
