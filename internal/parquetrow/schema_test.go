package parquetrow

import (
	"testing"
	"time"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

func TestALeafHoldsOnlyNarrowerOnes(t *testing.T) {
	leaf := func(logical format.LogicalType) *Node {
		return &Node{Element: format.SchemaElement{Type: thrift.New(format.Int32), LogicalType: logical}}
	}
	plain := leaf(format.LogicalType{})
	for name, pair := range map[string]struct{ narrow, wide *Node }{
		"integers": {narrow: leaf(format.LogicalType{Value: &format.IntType{BitWidth: 8, IsSigned: true}}), wide: plain},
		"nulls":    {narrow: leaf(format.LogicalType{Value: new(format.NullType)}), wide: plain},
		"decimals": {
			narrow: leaf(format.LogicalType{Value: &format.DecimalType{Precision: 5}}),
			wide:   leaf(format.LogicalType{Value: &format.DecimalType{Precision: 6}}),
		},
	} {
		if !pair.wide.CanHoldValuesOf(pair.narrow) || pair.narrow.CanHoldValuesOf(pair.wide) || pair.wide.SameType(pair.narrow) {
			t.Errorf("the widths of %s are not told apart", name)
		}
	}
	seconds := leaf(format.LogicalType{})
	seconds.Measure.Duration = time.Second
	if seconds.CanHoldValuesOf(plain) || plain.CanHoldValuesOf(seconds) || plain.Equal(seconds) {
		t.Error("seconds are taken for plain numbers")
	}
}

func TestTreeCountsLevelsAndRefusesDamage(t *testing.T) {
	oneChild := thrift.New[int32](1)
	root := format.SchemaElement{NumChildren: oneChild}
	group := format.SchemaElement{Name: "a", NumChildren: oneChild, RepetitionType: thrift.New(format.Optional)}
	leaf := format.SchemaElement{Name: "b", Type: thrift.New(format.Int32), RepetitionType: thrift.New(format.Repeated)}
	tree, err := Tree([]format.SchemaElement{root, group, leaf})
	if err != nil {
		t.Fatal(err)
	}
	if got := tree.Leaves()[0]; got.Leaf() != (Leaf{Width: 4, MaxDefinition: 2, MaxRepetition: 1}) || got.DottedPath() != "a.b" {
		t.Errorf("got %+v", got)
	}
	for name, elements := range map[string][]format.SchemaElement{
		"nothing":         nil,
		"a missing child": {root, group},
		"one too many":    {root, leaf, leaf},
		"an untyped leaf": {root, {Name: "b"}},
	} {
		if _, err := Tree(elements); err == nil {
			t.Errorf("%s is taken for a tree", name)
		}
	}
}
