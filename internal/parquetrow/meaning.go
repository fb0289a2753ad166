package parquetrow

import (
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"tsthin/internal/timestamp"
)

// Class is what a leaf's bytes stand for.
type Class uint8

// The classes.
const (
	Binary Class = iota
	Text
	JSONText
	UUID
	Boolean
	Signed
	Unsigned
	Float
	Decimal
	Date
	TimeOfDay
	Timestamp
	Duration // It reads as a decimal number of seconds.
)

// Meaning is a leaf's logical type, from whichever annotation its writer used.
type Meaning struct {
	Class Class
	Unit  time.Duration // of dates, times and timestamps
	UTC   bool          // a timestamp is an instant, rather than a clock reading with no zone
	Scale int           // of decimals and durations: the number of digits after the point
}

// Meaning returns the leaf's logical type. An annotation that does not fit the stored type is ignored.
func (n *Node) Meaning() Meaning {
	if unit := n.Measure.Duration; unit != 0 {
		return Meaning{Class: Duration, Scale: timestamp.PlacesOfNanosecond(time.Second) - timestamp.PlacesOfNanosecond(unit)}
	}
	if annotated := n.annotation(); n.canMean(annotated) {
		return annotated
	}
	switch n.Element.Type.V {
	case format.Int32, format.Int64:
		return Meaning{Class: Signed}
	case format.Boolean:
		return Meaning{Class: Boolean}
	case format.Int96:
		// Spark and Hive store instants in it.
		return Meaning{Class: Timestamp, Unit: time.Nanosecond, UTC: true}
	case format.ByteArray, format.FixedLenByteArray:
		return Meaning{Class: Binary}
	}
	return Meaning{Class: Float}
}

// canMean reports whether an annotation fits the leaf's physical type.
func (n *Node) canMean(annotated Meaning) bool {
	const scaleLimit = 1000
	physical := n.Element.Type.V
	isInteger := physical == format.Int32 || physical == format.Int64
	isBytes := physical == format.ByteArray || physical == format.FixedLenByteArray
	switch annotated.Class {
	case Decimal:
		return (isInteger || isBytes) && annotated.Scale >= 0 && annotated.Scale < scaleLimit
	case Unsigned, Date, TimeOfDay, Timestamp:
		return isInteger
	case Text, JSONText:
		return isBytes
	case UUID:
		return n.Width() == 16
	case Float:
		return n.Width() == 2
	}
	return false
}

// Precision returns the bits of an integer leaf or the digits of a decimal one, and zero for any other.
func (n *Node) Precision() int32 {
	class := n.Meaning().Class
	if class != Signed && class != Unsigned && class != Decimal {
		return 0
	}
	switch t := n.Element.LogicalType.Value.(type) {
	case *format.IntType:
		return int32(t.BitWidth)
	case *format.DecimalType:
		return t.Precision
	}
	switch n.Element.ConvertedType.V {
	case deprecated.Decimal:
		return n.Element.Precision.V
	case deprecated.Int8, deprecated.Uint8:
		return 8
	case deprecated.Int16, deprecated.Uint16:
		return 16
	}
	return int32(8 * n.Width())
}

var convertedMeanings = map[deprecated.ConvertedType]Meaning{
	deprecated.UTF8:            {Class: Text},
	deprecated.Enum:            {Class: Text},
	deprecated.Json:            {Class: JSONText},
	deprecated.Date:            {Class: Date, Unit: 24 * time.Hour},
	deprecated.TimeMillis:      {Class: TimeOfDay, Unit: time.Millisecond},
	deprecated.TimeMicros:      {Class: TimeOfDay, Unit: time.Microsecond},
	deprecated.TimestampMillis: {Class: Timestamp, Unit: time.Millisecond, UTC: true},
	deprecated.TimestampMicros: {Class: Timestamp, Unit: time.Microsecond, UTC: true},
	deprecated.Uint8:           {Class: Unsigned},
	deprecated.Uint16:          {Class: Unsigned},
	deprecated.Uint32:          {Class: Unsigned},
	deprecated.Uint64:          {Class: Unsigned},
}

// annotation reads the logical type, or else the converted type that older writers give.
func (n *Node) annotation() Meaning {
	switch t := n.Element.LogicalType.Value.(type) {
	case *format.StringType, *format.EnumType:
		return Meaning{Class: Text}
	case *format.JsonType:
		return Meaning{Class: JSONText}
	case *format.UUIDType:
		return Meaning{Class: UUID}
	case *format.Float16Type:
		return Meaning{Class: Float}
	case *format.DecimalType:
		return Meaning{Class: Decimal, Scale: int(t.Scale)}
	case *format.DateType:
		return convertedMeanings[deprecated.Date]
	case *format.IntType:
		if !t.IsSigned {
			return Meaning{Class: Unsigned}
		}
	case *format.TimeType:
		if t.Unit.Value != nil {
			return Meaning{Class: TimeOfDay, Unit: t.Unit.Value.Duration()}
		}
	case *format.TimestampType:
		if t.Unit.Value != nil {
			return Meaning{Class: Timestamp, Unit: t.Unit.Value.Duration(), UTC: t.IsAdjustedToUTC}
		}
	}
	converted, ok := n.Element.ConvertedType.Get()
	switch {
	case !ok:
		return Meaning{}
	case converted == deprecated.Decimal:
		return Meaning{Class: Decimal, Scale: int(n.Element.Scale.V)}
	}
	return convertedMeanings[converted]
}
