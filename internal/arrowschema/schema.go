package arrowschema

import (
	"slices"
	"time"

	"github.com/parquet-go/parquet-go/format"
)

// Key is the name of the metadata item.
const Key = "ARROW:schema"

// Metadata is a list of keys and values.
type Metadata []format.KeyValue

// Lookup returns the first value of a key.
func (m Metadata) Lookup(key string) (value string, found bool) {
	for _, item := range m {
		if item.Key == key {
			return item.Value, true
		}
	}
	return "", false
}

// Schema is the top-level fields of a file.
type Schema struct {
	Fields   []*Field
	Metadata Metadata
}

// Field is a column, or a part of a nested one.
type Field struct {
	Name       string
	Nullable   bool
	Type       Type        // for a categorical, the type of its categories
	Dictionary *Dictionary // set for a categorical
	Children   []*Field
	Metadata   Metadata
}

// Dictionary is how a categorical refers to its categories.
type Dictionary struct {
	Index   Type
	Ordered bool
}

// Leaves lists the fields at or below this one that have no children, in the order of Parquet's leaves.
func (f *Field) Leaves() []*Field {
	if len(f.Children) == 0 {
		return []*Field{f}
	}
	var leaves []*Field
	for _, child := range f.Children {
		leaves = append(leaves, child.Leaves()...)
	}
	return leaves
}

// Clone copies a field and all fields below it. The copies share their Dictionary and Metadata with the originals.
func (f *Field) Clone() *Field {
	clone := *f
	clone.Children = slices.Clone(f.Children)
	for i, child := range f.Children {
		clone.Children[i] = child.Clone()
	}
	return &clone
}

// Kind is a member of the union Type in Schema.fbs.
type Kind uint8

// The kinds that tsthin refers to by name. The comments list each kind's Type.Parameters.
const (
	Null            Kind = 1
	Int             Kind = 2 // bits; 1 if signed
	Float           Kind = 3 // 0, 1 or 2 for half, single or double precision
	Binary          Kind = 4
	Utf8            Kind = 5
	Bool            Kind = 6
	Decimal         Kind = 7  // precision; scale; bits
	Date            Kind = 8  // 0 for days, 1 for milliseconds
	Time            Kind = 9  // unit; bits
	Timestamp       Kind = 10 // unit
	interval        Kind = 11 // its own kind of unit
	List            Kind = 12
	Struct          Kind = 13
	union           Kind = 14 // Parquet cannot hold it
	FixedSizeBinary Kind = 15 // bytes
	fixedSizeList   Kind = 16 // items
	Map             Kind = 17 // 1 if the keys are sorted
	Duration        Kind = 18 // unit
	LargeBinary     Kind = 19
	LargeUtf8       Kind = 20
	BinaryView      Kind = 23
	Utf8View        Kind = 24
	lastKind        Kind = 26
)

// Type is a kind with its parameters, in the order of Schema.fbs.
type Type struct {
	Kind       Kind
	Parameters [3]int32
	Zone       string // of a timestamp
}

// parameter is how a scalar member of a type's table is stored.
type parameter struct {
	size     int
	fallback int32 // the value of a member that is left out
}

// parameters has, for each kind, the layout of its Type.Parameters.
var parameters = [lastKind + 1][]parameter{
	Int:             {{size: 4}, {size: 1}},
	Float:           {{size: 2}},
	Decimal:         {{size: 4}, {size: 4}, {size: 4, fallback: 128}},
	Date:            {{size: 2, fallback: 1}},
	Time:            {{size: 2, fallback: 1}, {size: 4, fallback: 32}},
	Timestamp:       {{size: 2}},
	interval:        {{size: 2}},
	FixedSizeBinary: {{size: 4}},
	fixedSizeList:   {{size: 4}},
	Map:             {{size: 1}},
	Duration:        {{size: 2, fallback: 1}},
}

// NewType returns a type that has no zone.
func NewType(kind Kind, parameters ...int32) Type {
	t := Type{Kind: kind}
	copy(t.Parameters[:], parameters)
	return t
}

// Integer returns an integer type.
func Integer(bits int32, signed bool) Type {
	if signed {
		return NewType(Int, bits, 1)
	}
	return NewType(Int, bits, 0)
}

var units = []time.Duration{time.Second, time.Millisecond, time.Microsecond, time.Nanosecond}

// UnitParameter returns the parameter that stands for a unit of time.
func UnitParameter(unit time.Duration) int32 { return int32(slices.Index(units, unit)) }

// Unit returns the unit of a time, a timestamp or a duration, and zero for any other type.
func (t Type) Unit() time.Duration {
	if t.hasUnit() && t.Parameters[0] >= 0 && int(t.Parameters[0]) < len(units) {
		return units[t.Parameters[0]]
	}
	return 0
}

func (t Type) hasUnit() bool { return t.Kind == Time || t.Kind == Timestamp || t.Kind == Duration }

// The indexes of the tables' members, as Message.fbs and Schema.fbs order them.
const (
	messageVersion = 0
	messageKind    = 1
	messageHeader  = 2

	schemaFields   = 1
	schemaMetadata = 2

	fieldName       = 0
	fieldNullable   = 1
	fieldKind       = 2
	fieldType       = 3
	fieldDictionary = 4
	fieldChildren   = 5
	fieldMetadata   = 6

	dictionaryID      = 0
	dictionaryIndex   = 1
	dictionaryOrdered = 2

	itemKey   = 0
	itemValue = 1

	timestampZone = 1
)

const (
	version5      = 4 // MetadataVersion.V5
	schemaMessage = 1 // MessageHeader.Schema
	// continuation starts a message, before its length. Arrow before 0.15 wrote the length alone.
	continuation = "\xff\xff\xff\xff"
)
