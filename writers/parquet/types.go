package parquet

import (
	"math/bits"
	"sync"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/internal/table"
)

// Type is a type that a column can be converted to. Each is one bit, so a Type can also be a set of types.
// A lower bit is a narrower type, which is preferred.
type Type uint8

// The types. Those that are not exported are timestamps.
const (
	Int Type = 1 << iota
	Float
	Bool
	micros
	nanos
	String

	noType  Type = 0
	anyType      = Int | Float | Bool | micros | nanos | String
)

// TypeNames are the types that a user can pin.
var TypeNames = map[string]Type{"int": Int, "float": Float, "bool": Bool, "string": String}

// has reports whether the set includes all of another.
func (t Type) has(other Type) bool { return t&other == other }

func (t Type) narrowest() Type { return 1 << bits.TrailingZeros8(uint8(t)) }

// Types remembers, from one attempt to the next, which types still hold all cells of each column.
// Encoders may report to it concurrently.
type Types struct {
	mutex    sync.Mutex
	excluded map[string]Type // by column
	fixed    map[string]Type // by column: the type that it must have; see NewBeside
}

func (t *Types) exclude(column string, types Type) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.excluded == nil {
		t.excluded = map[string]Type{}
	}
	t.excluded[column] |= types
}

// choose returns the narrowest type of the column's kind that no cell has excluded.
func (t *Types) choose(c table.Column) Type {
	if fixed := t.fixed[c.Name]; fixed != noType {
		return fixed
	}
	types := String
	switch {
	case c.Kind == table.TimeColumn:
		types |= micros | nanos
	case c.Kind == table.BoolColumn:
		types |= Bool
	case c.Kind == table.NumberColumn && c.Integers:
		types |= Int | Float
	case c.Kind == table.NumberColumn:
		types |= Float
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	excluded := t.excluded[c.Name]
	if c.Kind == table.NumberColumn && excluded.has(Float) {
		types |= Int // A large integer that a double would round may still fit an int64.
	}
	return (types &^ excluded).narrowest()
}

// newElement describes a flat, optional field.
func newElement(name string, t Type, utc bool) pq.SchemaElement {
	e := pq.SchemaElement{Name: name, RepetitionType: thrift.New(pq.Optional), Type: thrift.New(pq.Int64)}
	switch t {
	case Float:
		e.Type.Set(pq.Double)
	case Bool:
		e.Type.Set(pq.Boolean)
	case String:
		e.Type.Set(pq.ByteArray)
		e.ConvertedType.Set(deprecated.UTF8)
		e.LogicalType.Value = new(pq.StringType)
	case micros:
		e.LogicalType.Value = &pq.TimestampType{IsAdjustedToUTC: utc, Unit: pq.TimeUnit{Value: new(pq.MicroSeconds)}}
		e.ConvertedType.Set(deprecated.TimestampMicros)
	case nanos:
		e.LogicalType.Value = &pq.TimestampType{IsAdjustedToUTC: utc, Unit: pq.TimeUnit{Value: new(pq.NanoSeconds)}}
	}
	return e
}
