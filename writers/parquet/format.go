// Package parquet writes Parquet.
//
// It lays out the file itself and leaves Thrift, the encodings and the codecs
// to parquet-go, whose writer can neither repeat every input schema nor tell
// a row group's size before it is written.
package parquet

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/parquetmeta"
	"tsthin/internal/parquetrow"
	"tsthin/internal/table"
	"tsthin/writers/internal/encode"
)

// Options are what a user can choose.
type Options struct {
	Compression encode.Compression
	Pinned      map[int]Type
	Omitted     []int
	Types       *Types
	Threads     int
}

// Format writes one shape as Parquet.
type Format struct {
	Options
	shape     encode.Schema
	columns   []column
	verbatim  bool
	footer    pq.FileMetaData
	metadata  *parquetmeta.Plan // nil unless the inputs are Parquet
	labels    *labels           // nil unless the records end in labels
	chunks    []*chunkWriter    // by leaf, and kept from file to file
	scratches []scratch
	ratio     float64 // of the latest row group's size to its records'
}

// column says how a cell gets into a record. It has one of the last three fields.
type column struct {
	cell   int
	pinned bool
	field  []parquetrow.Leaf // it is copied with its levels, as part of a copied field
	leaf   bool              // its value is copied
	typed  Type
}

// New prepares a shape.
func New(shape encode.Schema, options Options) (*Format, error) {
	f := &Format{Options: options, shape: shape, ratio: 0.5}
	elements := []pq.SchemaElement{{Name: "schema"}}
	var firsts []column // of each top-level field
	for at := 0; at < len(shape.Columns); {
		field, taken := f.nextField(at)
		if at += taken; len(field) > 0 {
			elements = append(elements, field...)
			firsts = append(firsts, f.columns[len(f.columns)-taken])
			elements[0].NumChildren.Set(elements[0].NumChildren.V + 1)
		}
	}
	if len(f.columns) == 0 && len(shape.Columns) > 0 {
		return nil, fault.Usage("--split-by leaves no column for the Parquet files")
	}
	elements[0].NumChildren.Valid = true
	root, err := parquetrow.Tree(elements)
	if err != nil {
		return nil, err
	}
	f.footer = pq.FileMetaData{Version: 1, Schema: elements, CreatedBy: "tsthin"}
	for _, field := range root.Children {
		for _, node := range field.Leaves() {
			f.chunks = append(f.chunks, newChunkWriter(node, options.Compression))
			f.footer.ColumnOrders = append(f.footer.ColumnOrders, pq.ColumnOrder{Value: new(pq.TypeDefinedOrder)})
		}
	}
	f.verbatim = shape.Origin.Verbatim == len(shape.Columns) && len(f.columns) == len(shape.Columns) &&
		!slices.ContainsFunc(f.columns, func(c column) bool { return c.field == nil })
	if err := f.planMetadata(root.Children, firsts); err != nil {
		return nil, err
	}
	return f, shape.CheckNames()
}

// nextField makes a top-level field of one or more columns.
func (f *Format) nextField(at int) (field []pq.SchemaElement, taken int) {
	c, pinned := f.shape.Columns[at], f.Pinned[at]
	if leaves, taken := f.wholeField(at); taken > 0 {
		for i := range taken {
			f.columns = append(f.columns, column{cell: at + i, field: leaves[i]})
		}
		return c.Field.Elements(), taken
	}
	switch {
	case slices.Contains(f.Omitted, at):
		return nil, 1
	case f.shape.Native && c.Leaf != nil && pinned == 0:
		f.columns = append(f.columns, column{cell: at, leaf: true})
		e := c.Leaf.Element
		e.Name, e.RepetitionType, e.FieldID = c.Name, thrift.New(pq.Optional), 0
		return []pq.SchemaElement{e}, 1
	}
	typed := pinned
	if pinned == 0 {
		typed = f.Types.choose(c)
	}
	f.columns = append(f.columns, column{cell: at, pinned: pinned != 0, typed: typed})
	return []pq.SchemaElement{element(c.Name, typed, f.shape.Axis.Offsets)}, 1
}

// wholeField returns the leaves of each column of the input's field that starts here, if all of it can be copied.
func (f *Format) wholeField(at int) (leaves [][]parquetrow.Leaf, taken int) {
	field := f.shape.Columns[at].Field
	if !f.shape.Native || !f.shape.Rows || field == nil {
		return nil, 0
	}
	for i, node := range field.Columns() {
		if i += at; i >= len(f.shape.Columns) || f.shape.Columns[i].Field == nil || !f.shape.Columns[i].Field.Equal(field) ||
			f.Pinned[i] != 0 || slices.Contains(f.Omitted, i) || !strings.HasPrefix(f.shape.Columns[i].Name, strings.Join(node.Path, ".")) {
			return nil, 0
		}
		var own []parquetrow.Leaf
		for _, leaf := range node.Leaves() {
			own = append(own, leaf.Leaf())
		}
		leaves = append(leaves, own)
	}
	return leaves, len(leaves)
}

// Verbatim implements encode.Format.
func (f *Format) Verbatim() bool { return f.verbatim }

// NewEncoder implements encode.Format.
func (f *Format) NewEncoder() encode.Encoder {
	return &encoder{Format: f, holding: slices.Repeat([]Type{anyType}, len(f.columns))}
}

type encoder struct {
	*Format
	holding []Type // by column: the types that have held all cells so far
	scratch []byte
}

// Append returns encode.ErrOutgrown only after it has noted the whole row.
func (e *encoder) Append(dst, record []byte, cells []table.Cell) ([]byte, error) {
	if e.labels != nil {
		return e.appendLabelled(dst, record, cells)
	}
	return e.appendColumns(dst, record, cells)
}

func (e *encoder) appendColumns(dst, record []byte, cells []table.Cell) (_ []byte, outgrown error) {
	if e.verbatim {
		return append(dst, record...), nil
	}
	for i := range e.columns {
		c := &e.columns[i]
		switch cell := &cells[c.cell]; {
		case c.field != nil && len(cell.Raw) > 0:
			dst = append(dst, cell.Raw...)
		case c.field != nil:
			for _, leaf := range c.field {
				dst = leaf.AppendNullField(dst)
			}
		case cell.Kind == table.Null:
			dst = append(dst, 0)
		case c.leaf:
			dst = append(append(dst, 1), cell.Raw[1:]...)
		default:
			var err error
			if dst, err = e.appendTyped(dst, i, cell); fault.KindOf(err) == fault.KindData {
				return dst, err
			} else if err != nil {
				outgrown = err
			}
		}
	}
	return dst, outgrown
}

func (e *encoder) valueOf(c *column, cell *table.Cell) value {
	switch {
	case c.typed == String:
		return value{holds: anyType}
	case cell.Kind == table.Instant && !e.shape.Axis.Numeric:
		if cell.Time%1000 != 0 {
			return value{holds: String | nanos, integer: cell.Time}
		}
		return value{holds: String | nanos | micros, integer: cell.Time}
	case c.pinned:
		return pinnedValue(encode.Text(cell, &e.shape.Axis, &e.scratch))
	case cell.Kind == table.Bool:
		return value{holds: String | Bool, integer: int64(len("false") - len(cell.Text))}
	case cell.Kind == table.Number || cell.Kind == table.Instant:
		text := encode.Text(cell, &e.shape.Axis, &e.scratch)
		v := numberValue(text)
		if e.shape.Columns[c.cell].Decimals && !number.IsShort(text) && !number.SameDecimal(number.AppendFloat(nil, v.float, 64), text) {
			v.holds &^= Float
		}
		return v
	}
	return value{holds: String}
}

// pinnedValue goes by what a cell means rather than by how it is spelled.
func pinnedValue(text []byte) (v value) {
	if n, ok := number.Parse(text); ok {
		v.holds, v.float = Float, n.Float
	}
	if integer, exact, _ := number.Fixed(text, 0); exact {
		if v.holds, v.integer = v.holds|Int, integer; integer == 0 || integer == 1 {
			v.holds |= Bool
		}
	}
	if word := strings.ToLower(string(text)); word == "true" || word == "false" {
		return value{holds: Bool, integer: int64(len("false") - len(word))}
	}
	return v
}

func (e *encoder) appendTyped(dst []byte, i int, cell *table.Cell) ([]byte, error) {
	c := &e.columns[i]
	v, name := e.valueOf(c, cell), e.shape.Columns[c.cell].Name
	if e.holding[i]&^v.holds != 0 && !c.pinned {
		e.holding[i] &= v.holds
		e.Types.exclude(name, ^v.holds)
	}
	switch {
	case v.holds&c.typed == 0 && c.pinned:
		text := encode.Text(cell, &e.shape.Axis, &e.scratch)
		return dst, fault.Data(fmt.Sprintf("%s does not fit the type that --type gives column %s", fault.Quote(text), fault.Quote(name)))
	case v.holds&c.typed == 0:
		return dst, encode.ErrOutgrown
	}
	switch dst = append(dst, 1); c.typed {
	case Float:
		return binary.LittleEndian.AppendUint64(dst, math.Float64bits(v.float)), nil
	case Bool:
		return append(dst, byte(v.integer)), nil
	case micros:
		return binary.LittleEndian.AppendUint64(dst, uint64(v.integer/1000)), nil
	case String:
		text := encode.Text(cell, &e.shape.Axis, &e.scratch)
		return append(binary.LittleEndian.AppendUint32(dst, uint32(len(text))), text...), encode.CheckUTF8(text)
	}
	return binary.LittleEndian.AppendUint64(dst, uint64(v.integer)), nil
}
