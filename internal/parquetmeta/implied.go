package parquetmeta

import (
	"slices"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"tsthin/internal/arrowschema"
	"tsthin/internal/parquetrow"
)

// impliedField returns the field that Arrow reads a node as when there is no Arrow schema.
func impliedField(node *parquetrow.Node) *arrowschema.Field {
	if !node.IsRepeated() {
		return impliedInstance(node)
	}
	items := []*arrowschema.Field{impliedInstance(node)}
	return &arrowschema.Field{Name: node.Element.Name, Type: arrowschema.NewType(arrowschema.List), Children: items}
}

// impliedInstance is impliedField for one occurrence of a node. A repeated node is not wrapped in a list.
func impliedInstance(node *parquetrow.Node) *arrowschema.Field {
	field := &arrowschema.Field{Name: node.Element.Name, Nullable: node.IsOptional()}
	switch {
	case node.IsLeaf():
		field.Type = impliedType(node)
	case node.RepeatedChild() != nil:
		inner := node.RepeatedChild()
		item := impliedInstance(inner)
		if inner.WrapsItem() {
			item = item.Children[0]
		}
		field.Children = []*arrowschema.Field{item}
		field.Type.Kind = arrowschema.List
		if isMap(node) && len(inner.Children) == 2 {
			field.Type.Kind = arrowschema.Map
		}
	default:
		field.Type.Kind = arrowschema.Struct
		for _, child := range node.Children {
			field.Children = append(field.Children, impliedField(child))
		}
	}
	return field
}

func isMap(node *parquetrow.Node) bool {
	_, marked := node.Element.LogicalType.Value.(*format.MapType)
	converted, has := node.Element.ConvertedType.Get()
	return marked || has && converted != deprecated.List
}

func impliedType(leaf *parquetrow.Node) arrowschema.Type {
	meaning := leaf.Meaning()
	width := int32(leaf.Width())
	switch {
	case leaf.IsAlwaysNull():
		return arrowschema.NewType(arrowschema.Null)
	case leaf.Measure.Duration != 0:
		return arrowschema.NewType(arrowschema.Duration, arrowschema.UnitParameter(leaf.Measure.Duration))
	}
	switch meaning.Class {
	case parquetrow.Boolean:
		return arrowschema.NewType(arrowschema.Bool)
	case parquetrow.Signed, parquetrow.Unsigned:
		return arrowschema.Integer(leaf.Precision(), meaning.Class == parquetrow.Signed)
	case parquetrow.Float:
		return arrowschema.NewType(arrowschema.Float, width/4)
	case parquetrow.Decimal:
		return decimalType(leaf)
	case parquetrow.Date:
		return arrowschema.NewType(arrowschema.Date, 0)
	case parquetrow.TimeOfDay:
		return arrowschema.NewType(arrowschema.Time, arrowschema.UnitParameter(meaning.Unit), 8*width)
	case parquetrow.Timestamp:
		return timestampType(meaning.Unit, meaning.UTC)
	}
	switch {
	case width > 0:
		return arrowschema.NewType(arrowschema.FixedSizeBinary, width)
	case meaning.Class == parquetrow.Binary:
		return arrowschema.NewType(arrowschema.Binary)
	}
	return arrowschema.NewType(arrowschema.Utf8)
}

func decimalType(leaf *parquetrow.Node) arrowschema.Type {
	const maxDigitsIn128Bits = 38
	precision := leaf.Precision()
	bits := int32(128)
	if precision > maxDigitsIn128Bits {
		bits = 256
	}
	return arrowschema.NewType(arrowschema.Decimal, precision, int32(leaf.Meaning().Scale), bits)
}

func timestampType(unit time.Duration, utc bool) arrowschema.Type {
	t := arrowschema.NewType(arrowschema.Timestamp, arrowschema.UnitParameter(unit))
	if utc {
		t.Zone = "UTC"
	}
	return t
}

// describes reports whether an Arrow leaf is a plausible description of a Parquet leaf.
// It may not be, if a tool has changed the column and kept the old Arrow schema.
func describes(leaf *parquetrow.Node, field *arrowschema.Field) bool {
	stored := impliedType(leaf).Kind
	switch kind := field.Type.Kind; {
	case measureOf(field) != parquetrow.Measure{}:
		return leaf.IsPlainInt64()
	case slices.Contains(byteKinds, kind):
		return slices.Contains(byteKinds, stored)
	case kind == arrowschema.Date:
		// Writers differ on dates in milliseconds.
		return stored == kind || stored == arrowschema.Timestamp || stored == arrowschema.Int
	case kind == arrowschema.Timestamp, kind == arrowschema.Time:
		return stored == kind || stored == arrowschema.Int // arrow-rs stores seconds as bare integers.
	default:
		return stored == kind || stored == arrowschema.FixedSizeBinary || kind == arrowschema.Null
	}
}

var byteKinds = []arrowschema.Kind{
	arrowschema.Binary, arrowschema.LargeBinary, arrowschema.BinaryView,
	arrowschema.Utf8, arrowschema.LargeUtf8, arrowschema.Utf8View,
}
