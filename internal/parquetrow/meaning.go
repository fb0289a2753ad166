package parquetrow

import (
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"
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
)

// Meaning is a leaf's logical type, from whichever annotation its writer used.
type Meaning struct {
	Class Class
	Unit  time.Duration // of dates, times and timestamps
	UTC   bool
	Scale int // of decimals
}

// Meaning returns the leaf's logical type. An annotation that does not fit the stored type is ignored.
func (n *Node) Meaning() Meaning {
	annotated, stored := n.annotation(), n.Element.Type.V
	isInteger := stored == format.Int32 || stored == format.Int64
	isBytes := stored == format.ByteArray || stored == format.FixedLenByteArray
	switch class := annotated.Class; {
	case class == Decimal && (isInteger || isBytes) && annotated.Scale >= 0 && annotated.Scale < 1000,
		(class == Unsigned || class == Date || class == TimeOfDay || class == Timestamp) && isInteger,
		(class == Text || class == JSONText) && isBytes,
		class == UUID && n.Width() == 16,
		class == Float && n.Width() == 2:
		return annotated
	case isInteger:
		return Meaning{Class: Signed}
	case stored == format.Boolean:
		return Meaning{Class: Boolean}
	case stored == format.Int96:
		return Meaning{Class: Timestamp, Unit: time.Nanosecond}
	case !isBytes:
		return Meaning{Class: Float}
	}
	return Meaning{}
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
