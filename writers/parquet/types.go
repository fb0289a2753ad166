package parquet

import (
	"bytes"
	"math"
	"math/bits"
	"sync"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/internal/number"
	"tsthin/internal/table"
)

// Type is a set of the types that a column can be given. Of several, the lowest is chosen.
type Type uint8

// The types.
const (
	Int Type = 1 << iota
	Float
	Bool
	micros
	nanos
	String

	anyType = Int | Float | Bool | micros | nanos | String
)

// TypeNames are the types that a user can pin.
var TypeNames = map[string]Type{"int": Int, "float": Float, "bool": Bool, "string": String}

func (t Type) narrowest() Type { return 1 << bits.TrailingZeros8(uint8(t)) }

// Types remembers, from one attempt to the next, which types still hold all cells of each column.
type Types struct {
	mutex    sync.Mutex
	excluded map[string]Type
	fixed    map[string]Type // by the files that the new ones will lie beside
}

func (t *Types) exclude(column string, types Type) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.excluded == nil {
		t.excluded = map[string]Type{}
	}
	t.excluded[column] |= types
}

func (t *Types) choose(c table.Column) Type {
	if fixed := t.fixed[c.Name]; fixed != 0 {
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
	if c.Kind == table.NumberColumn && excluded&Float != 0 {
		types |= Int // It may hold the digits that a double would lose.
	}
	return (types &^ excluded).narrowest()
}

// value is a cell under each type that holds it.
type value struct {
	holds   Type
	integer int64 // also a boolean, or nanoseconds
	float   float64
}

func numberValue(text []byte) value {
	n, _ := number.Parse(text)
	v := value{holds: String | Float, float: n.Float}
	switch size := math.Abs(n.Float); {
	case size < number.ExactFloats:
		if v.integer = int64(n.Float); float64(v.integer) == n.Float && number.IsInteger(text) {
			v.holds |= Int
		}
	case number.IsInteger(text):
		var err error
		if v.integer, _, err = number.Fixed(text, 0); err == nil {
			v.holds |= Int
		}
		// A large float is spelled with zeros in place of its last digits.
		if (n.Residual != 0 || err != nil) && !bytes.Equal(number.AppendFloat(nil, n.Float, 64), text) {
			v.holds &^= Float
		}
	case size > math.MaxFloat64 && !number.IsWord(text):
		v.holds = String
	}
	return v
}

func element(name string, t Type, utc bool) pq.SchemaElement {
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
