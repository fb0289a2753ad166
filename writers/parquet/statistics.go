package parquet

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go/deprecated"
	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/internal/parquetrow"
)

// order is how Parquet sorts the values of a type.
type order uint8

const (
	noOrder order = iota
	signedOrder
	unsignedOrder
	floatOrder
	decimalOrder // of big-endian two's complement
	byteOrder
)

func orderOf(node *parquetrow.Node) order {
	switch node.Element.LogicalType.Value.(type) {
	case *pq.GeometryType, *pq.GeographyType:
		return noOrder
	}
	physical := node.Element.Type.V
	isInteger := physical == pq.Int32 || physical == pq.Int64
	switch class := node.Meaning().Class; {
	case physical == pq.Int96, node.Element.ConvertedType.V == deprecated.Interval:
		return noOrder
	case class == parquetrow.Float:
		return floatOrder
	case class == parquetrow.Unsigned:
		return unsignedOrder
	case isInteger:
		return signedOrder
	case class == parquetrow.Decimal:
		return decimalOrder
	}
	return byteOrder
}

// statistics counts the chunk's nulls, and finds the bounds of plain, which holds the chunk's values or just its distinct ones.
func (c *chunk) statistics(plain []byte) pq.Statistics {
	entries := len(c.Definitions)
	s := pq.Statistics{NullCount: int64(entries - c.CountValues(0, entries))}
	var least, greatest []byte
	switch c.order {
	case noOrder:
	case decimalOrder:
		least, greatest = c.extremeArrays(plain, compareDecimals)
	case byteOrder:
		least, greatest = c.extremeArrays(plain, bytes.Compare)
		if c.Width == 0 {
			least, greatest = shortenBounds(least, greatest)
		}
	default:
		least, greatest = c.extremeNumbers(plain)
	}
	s.MinValue, s.MaxValue = bytes.Clone(least), bytes.Clone(greatest)
	if c.order == floatOrder && least != nil {
		// Parquet specifies that a lower bound of zero is written as -0, and an upper one as +0.
		signZero(s.MinValue, 0x80)
		signZero(s.MaxValue, 0)
	}
	return s
}

// extremeNumbers returns the least and the greatest of some PLAIN numbers, ignoring NaN.
// Both are nil if there is no other value.
func (c *chunk) extremeNumbers(plain []byte) (least, greatest []byte) {
	width := c.Width
	leastRank, greatestRank := int64(math.MaxInt64), int64(math.MinInt64)
	for ; len(plain) > 0; plain = plain[width:] {
		// A value's rank is an int64 that sorts as the value does. Narrow values are shifted into its top bits.
		var rank, infinity int64
		switch width {
		case 8:
			rank = int64(binary.LittleEndian.Uint64(plain))
			infinity = 0x7ff0 << 48
		case 4:
			rank = int64(binary.LittleEndian.Uint32(plain)) << 32
			infinity = 0x7f80 << 48
		default:
			rank = int64(binary.LittleEndian.Uint16(plain)) << 48
			infinity = 0x7c00 << 48
		}
		switch {
		case c.order == unsignedOrder:
			rank ^= math.MinInt64
		case c.order == floatOrder && rank&math.MaxInt64 > infinity:
			continue // The value is NaN.
		case c.order == floatOrder:
			// With all but the sign of a negative float flipped, floats compare as integers do.
			rank ^= rank >> 63 & math.MaxInt64
		}
		if rank <= leastRank {
			leastRank = rank
			least = plain[:width]
		}
		if rank >= greatestRank {
			greatestRank = rank
			greatest = plain[:width]
		}
	}
	return least, greatest
}

// signZero sets the sign of a PLAIN float if the float is zero. sign is 0x80 for negative, and 0 for positive.
func signZero(float []byte, sign byte) {
	last := len(float) - 1
	if float[last]&0x7f == 0 && bytes.Count(float[:last], []byte{0}) == last {
		float[last] = sign
	}
}

// extremeArrays returns the least and the greatest of some PLAIN values, without their lengths. Both are nil if plain is empty.
func (c *chunk) extremeArrays(plain []byte, compare func(a, b []byte) int) (least, greatest []byte) {
	for len(plain) > 0 {
		size := c.ValueSize(plain)
		value := c.Value(plain[:size])
		plain = plain[size:]
		switch {
		case least == nil:
			least, greatest = value, value
		case compare(value, least) < 0:
			least = value
		case compare(value, greatest) > 0:
			greatest = value
		}
	}
	return least, greatest
}

// compareDecimals compares big-endian integers of any lengths.
func compareDecimals(a, b []byte) int {
	length := max(len(a), len(b))
	for fromEnd := length; fromEnd > 0; fromEnd-- {
		x, y := extendedByte(a, fromEnd), extendedByte(b, fromEnd)
		switch {
		case x == y:
		case fromEnd == length:
			return cmp.Compare(int8(x), int8(y))
		default:
			return cmp.Compare(x, y)
		}
	}
	return 0
}

// extendedByte returns a byte of a sign-extended big-endian integer. fromEnd is 1 for the last byte.
func extendedByte(integer []byte, fromEnd int) byte {
	switch {
	case fromEnd <= len(integer):
		return integer[len(integer)-fromEnd]
	case len(integer) > 0 && integer[0] >= 0x80:
		return 0xff
	}
	return 0
}

// boundSize is the most bytes of a byte array that a bound keeps.
const boundSize = 64

// shortenBounds cuts long bounds down to about boundSize bytes, so that they still enclose all values. For example, if the
// size were 3, the upper bound "abcde" would become "abd". Text stays valid UTF-8.
// Both results are nil if there is no short upper bound, as for a value whose bytes are all 0xff.
func shortenBounds(least, greatest []byte) (lower, upper []byte) {
	if len(greatest) <= boundSize {
		return boundPrefix(least), greatest
	}
	prefix := boundPrefix(greatest)
	isText := utf8.Valid(prefix)
	// The last character or byte that has a successor is raised, and what follows it is dropped.
	for len(prefix) > 0 {
		last := rune(prefix[len(prefix)-1])
		size := 1
		if isText {
			last, size = utf8.DecodeLastRune(prefix)
		}
		prefix = prefix[:len(prefix)-size]
		switch {
		case isText && utf8.ValidRune(last+1):
			return boundPrefix(least), utf8.AppendRune(bytes.Clone(prefix), last+1)
		case !isText && last < 0xff:
			return boundPrefix(least), append(bytes.Clone(prefix), byte(last+1))
		}
	}
	return nil, nil
}

// boundPrefix returns at most boundSize leading bytes of a value, without cutting a UTF-8 character in two.
func boundPrefix(value []byte) []byte {
	if len(value) <= boundSize {
		return value
	}
	end := boundSize
	for end > boundSize-utf8.UTFMax && !utf8.RuneStart(value[end]) {
		end--
	}
	return value[:end]
}
