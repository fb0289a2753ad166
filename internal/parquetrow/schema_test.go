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
		if !pair.wide.Holds(pair.narrow) || pair.narrow.Holds(pair.wide) || pair.wide.SameType(pair.narrow) {
			t.Errorf("the widths of %s are not told apart", name)
		}
	}
	seconds := leaf(format.LogicalType{})
	seconds.Measure.Duration = time.Second
	if seconds.Holds(plain) || plain.Holds(seconds) || plain.Equal(seconds) {
		t.Error("seconds are taken for plain numbers")
	}
}
