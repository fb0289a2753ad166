package parquetrow

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"
)

// Node is a field of a schema. After Tree has made the nodes, its caller may set the Measure of each leaf. From then on the
// nodes are read-only, and goroutines may share them.
type Node struct {
	Element   format.SchemaElement
	Children  []*Node
	Path      []string
	LeafCount int
	// MaxDefinition counts the optional or repeated nodes from the root down to this one. MaxRepetition counts the repeated ones.
	MaxDefinition, MaxRepetition byte
	Measure                      Measure
}

// maxDepth limits the nesting, so that every level fits in a byte.
const maxDepth = 250

var errSchema = errors.New("its schema is not a tree")

// Tree links the elements of a file's schema, and returns the root.
func Tree(elements []format.SchemaElement) (*Node, error) {
	if len(elements) == 0 {
		return nil, errSchema
	}
	root := &Node{Element: elements[0]}
	rest, err := root.takeDescendants(elements[1:])
	if err == nil && len(rest) > 0 {
		err = errSchema
	}
	return root, err
}

// takeDescendants links the node's descendants from the start of elements, which lists them depth first. It returns the rest.
func (n *Node) takeDescendants(elements []format.SchemaElement) ([]format.SchemaElement, error) {
	for range n.Element.NumChildren.V {
		if len(elements) == 0 || len(n.Path) > maxDepth {
			return nil, errSchema
		}
		child := n.newChild(elements[0])
		rest, err := child.takeDescendants(elements[1:])
		if err != nil {
			return nil, err
		}
		elements = rest
		if child.IsLeaf() {
			if !child.Element.Type.Valid || child.Width() < 0 {
				return nil, errSchema
			}
			child.LeafCount = 1
		}
		n.Children = append(n.Children, child)
		n.LeafCount += child.LeafCount
	}
	return elements, nil
}

func (n *Node) newChild(element format.SchemaElement) *Node {
	child := &Node{
		Element:       element,
		Path:          append(slices.Clone(n.Path), element.Name),
		MaxDefinition: n.MaxDefinition,
		MaxRepetition: n.MaxRepetition,
	}
	if element.RepetitionType.V != format.Required {
		child.MaxDefinition++
	}
	if child.IsRepeated() {
		child.MaxRepetition++
	}
	return child
}

// IsLeaf reports whether the node holds values.
func (n *Node) IsLeaf() bool { return len(n.Children) == 0 }

// IsFlat reports whether the node is a leaf that does not itself repeat.
func (n *Node) IsFlat() bool { return n.IsLeaf() && !n.IsRepeated() }

// DottedPath returns the node's name as a column of a table.
func (n *Node) DottedPath() string { return strings.Join(n.Path, ".") }

// IsRepeated reports whether the node itself repeats.
func (n *Node) IsRepeated() bool { return n.Element.RepetitionType.V == format.Repeated }

// IsOptional reports whether the node may be null.
func (n *Node) IsOptional() bool { return n.Element.RepetitionType.V == format.Optional }

// IsAlwaysNull reports whether a leaf has the type that writers give a column with no value.
func (n *Node) IsAlwaysNull() bool {
	_, isNull := n.Element.LogicalType.Value.(*format.NullType)
	return isNull
}

// IsPlainInt64 reports whether a leaf holds signed 64-bit integers.
func (n *Node) IsPlainInt64() bool {
	return n.IsLeaf() && n.Element.Type.V == format.Int64 && n.Meaning().Class == Signed
}

// IsDuration reports whether a leaf holds Arrow durations. n may be nil.
func (n *Node) IsDuration() bool { return n != nil && n.Measure.Duration != 0 }

// IsCollection reports whether the node is marked as a list or a map.
func (n *Node) IsCollection() bool {
	switch n.Element.LogicalType.Value.(type) {
	case *format.ListType, *format.MapType:
		return true
	}
	converted, ok := n.Element.ConvertedType.Get()
	return ok && (converted == deprecated.List || converted == deprecated.Map || converted == deprecated.MapKeyValue)
}

// RepeatedChild returns the node that holds the items of a list or a map. It is nil for any other node.
func (n *Node) RepeatedChild() *Node {
	if n.IsCollection() && len(n.Children) == 1 && n.Children[0].IsRepeated() {
		return n.Children[0]
	}
	return nil
}

// WrapsItem reports whether the repeated node of a list only wraps the item.
// By the format's rules for old files, some names mark a repeated group that is the item itself.
func (n *Node) WrapsItem() bool {
	return len(n.Children) == 1 && n.Element.Name != "array" && !strings.HasSuffix(n.Element.Name, "_tuple")
}

// Leaves lists the leaves at or below the node.
func (n *Node) Leaves() []*Node {
	if n.IsLeaf() {
		return []*Node{n}
	}
	var leaves []*Node
	for _, child := range n.Children {
		leaves = append(leaves, child.Leaves()...)
	}
	return leaves
}

// Columns lists the nodes at or below this one that are columns of a table: leaves, and whole lists and maps.
func (n *Node) Columns() []*Node {
	if n.IsLeaf() || n.IsRepeated() || n.IsCollection() {
		return []*Node{n}
	}
	var columns []*Node
	for _, child := range n.Children {
		columns = append(columns, child.Columns()...)
	}
	return columns
}

// Elements lists the node and all below it, as a footer does.
func (n *Node) Elements() []format.SchemaElement {
	elements := []format.SchemaElement{n.Element}
	for _, child := range n.Children {
		elements = append(elements, child.Elements()...)
	}
	return elements
}

// Equal reports whether two fields have the same names and types throughout.
func (n *Node) Equal(other *Node) bool {
	if n == other {
		return true
	}
	sameMeasure := func(a, b *Node) bool { return a.Measure == b.Measure }
	return reflect.DeepEqual(n.Elements(), other.Elements()) && slices.EqualFunc(n.Leaves(), other.Leaves(), sameMeasure)
}

// SameType reports whether two leaves hold the same kind of value.
func (n *Node) SameType(other *Node) bool {
	return n.CanHoldValuesOf(other) && other.CanHoldValuesOf(n)
}

// CanHoldValuesOf reports whether the values of another leaf can be copied into this one as they are.
func (n *Node) CanHoldValuesOf(other *Node) bool {
	if other.IsAlwaysNull() {
		return true
	}
	return n.SameStorage(other) && n.Measure == other.Measure && n.Precision() >= other.Precision()
}

// SameStorage reports whether two leaves store their values alike, whatever their precision and measure.
func (n *Node) SameStorage(other *Node) bool {
	samePhysicalType := n.Element.Type == other.Element.Type && n.Width() == other.Width()
	sameLogicalType := n.Meaning() == other.Meaning() && n.IsAlwaysNull() == other.IsAlwaysNull()
	return samePhysicalType && sameLogicalType
}

// Width returns the size of a leaf's values, or zero if it varies. It is negative for a type that is not valid.
func (n *Node) Width() int {
	switch n.Element.Type.V {
	case format.Boolean:
		return 1
	case format.Int32, format.Float:
		return 4
	case format.Int64, format.Double:
		return 8
	case format.Int96:
		return 12
	case format.ByteArray:
		return 0
	case format.FixedLenByteArray:
		if n.Element.TypeLength.V > 0 {
			return int(n.Element.TypeLength.V)
		}
	}
	return -1
}
