package parquet

import (
	"github.com/go-json-experiment/json/jsontext"

	"tsthin/internal/number"
	"tsthin/internal/parquetrow"
	"tsthin/internal/table"
)

// jsonAssembler rebuilds a list or a map from the entries of its leaves, as JSON.
//
// It walks the schema, and uses up the entries as it goes. The next entry of a node's first leaf tells
// whether the node is there (by its definition level) and whether a list goes on (by its repetition level).
// In the methods, the parameter leaf is the index of that first leaf among the leaves of the column.
type jsonAssembler struct {
	leaves  []leaf
	pending [][]parquetrow.Entry // by leaf: the entries that are not used yet
	entries []parquetrow.Entry   // the buffer that pending points into
	scalar  []byte
}

// load takes the entries of a column's leaves off the start of a record, and returns the rest.
func (a *jsonAssembler) load(leaves []leaf, record []byte) []byte {
	a.leaves = leaves
	a.pending = a.pending[:0]
	a.entries = a.entries[:0]
	for _, l := range leaves {
		start := len(a.entries)
		var count int
		count, record = l.Count(record)
		for range count {
			var entry parquetrow.Entry
			entry, record = l.Next(record)
			a.entries = append(a.entries, entry)
		}
		a.pending = append(a.pending, a.entries[start:])
	}
	return record
}

// isNull reports whether the loaded column is null, or was not read.
// A bare repeated field (one with no LIST annotation) cannot be null, only empty.
func (a *jsonAssembler) isNull(column *parquetrow.Node) bool {
	if column.IsRepeated() {
		return len(a.pending[0]) == 0
	}
	return !a.isPresent(column, 0)
}

// isPresent is false for a node that is null here, and for a repeated one that has no items.
func (a *jsonAssembler) isPresent(node *parquetrow.Node, leaf int) bool {
	return len(a.pending[leaf]) > 0 && a.pending[leaf][0].Definition >= node.MaxDefinition
}

// repeats reports whether a repeated node has another item.
func (a *jsonAssembler) repeats(node *parquetrow.Node, leaf int) bool {
	return len(a.pending[leaf]) > 0 && a.pending[leaf][0].Repetition == node.MaxRepetition
}

// take uses up a leaf's next entry. It returns a null if the leaf has none left, which happens in damaged files.
func (a *jsonAssembler) take(leaf int) parquetrow.Entry {
	if len(a.pending[leaf]) == 0 {
		return parquetrow.Entry{}
	}
	entry := a.pending[leaf][0]
	a.pending[leaf] = a.pending[leaf][1:]
	return entry
}

// skip passes over a node that is not present. Each of its leaves has one entry that says so.
func (a *jsonAssembler) skip(node *parquetrow.Node, leaf int) {
	for i := range node.LeafCount {
		a.take(leaf + i)
	}
}

// appendField appends a node that may be required, optional or repeated.
func (a *jsonAssembler) appendField(dst []byte, node *parquetrow.Node, leaf int) []byte {
	if node.IsRepeated() {
		return a.appendArray(dst, node, leaf, false)
	}
	if !a.isPresent(node, leaf) {
		a.skip(node, leaf)
		return append(dst, "null"...)
	}
	return a.appendInstance(dst, node, leaf)
}

// appendArray appends all instances of a repeated node, as an array. If wrapsItem is set, the node's only child is the item.
func (a *jsonAssembler) appendArray(dst []byte, node *parquetrow.Node, leaf int, wrapsItem bool) []byte {
	if !a.isPresent(node, leaf) {
		a.skip(node, leaf)
		return append(dst, "[]"...)
	}
	dst = append(dst, '[')
	for {
		if wrapsItem {
			dst = a.appendField(dst, node.Children[0], leaf)
		} else {
			dst = a.appendInstance(dst, node, leaf)
		}
		if !a.repeats(node, leaf) {
			return append(dst, ']')
		}
		dst = append(dst, ',')
	}
}

// appendInstance appends one occurrence of a node that is present.
func (a *jsonAssembler) appendInstance(dst []byte, node *parquetrow.Node, leaf int) []byte {
	if node.IsLeaf() {
		return a.appendScalar(dst, &a.leaves[leaf], a.take(leaf))
	}
	if repeated := node.RepeatedChild(); repeated != nil {
		return a.appendArray(dst, repeated, leaf, repeated.WrapsItem())
	}
	dst = append(dst, '{')
	for i, child := range node.Children {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst, _ = jsontext.AppendQuote(dst, child.Element.Name)
		dst = append(dst, ':')
		dst = a.appendField(dst, child, leaf)
		leaf += child.LeafCount
	}
	return append(dst, '}')
}

// appendScalar appends one entry. NaN and the infinities become strings, since JSON has no such numbers.
func (a *jsonAssembler) appendScalar(dst []byte, l *leaf, entry parquetrow.Entry) []byte {
	if entry.Plain == nil {
		return append(dst, "null"...)
	}
	var kind table.CellKind
	a.scalar, kind = l.appendText(a.scalar[:0], l.Value(entry.Plain))
	if l.Class == parquetrow.Duration {
		a.scalar = append(a.scalar, 's')
		kind = table.String
	}
	if kind == table.String || number.IsNaNOrInfinity(a.scalar) {
		dst, _ = jsontext.AppendQuote(dst, a.scalar) // The only error is invalid UTF-8, which AppendQuote replaces.
		return dst
	}
	return append(dst, a.scalar...)
}
