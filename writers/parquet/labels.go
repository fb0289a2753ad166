package parquet

import (
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/internal/parquetmeta"
	"tsthin/internal/parquetrow"
	"tsthin/internal/table"
)

// labels carries a pandas RangeIndex from the end of each record into a column.
//
// A single file that has all rows of a sole input in their places needs no such
// column, but that is known only at its end. So the column is held back until a
// row has moved, and the row groups before that one get theirs last.
type labels struct {
	*parquetmeta.Labelling
	cell int   // the column in which other inputs store their labels, or -1
	leaf *leaf // if there is no such column, the last of the format's leaves
}

func (f *Format) planLabels(labelling *parquetmeta.Labelling) error {
	if labelling == nil {
		return nil
	}
	cell := slices.IndexFunc(f.schema.Columns, func(c table.Column) bool { return c.Name == labelling.Column })
	f.labels = &labels{Labelling: labelling, cell: cell}
	if cell >= 0 {
		return nil
	}
	if f.schema.Selected {
		// The labels then only tell whether a row has moved.
		unnamed := *labelling
		unnamed.Named = false
		f.labels.Labelling = &unnamed
	}
	elements := []pq.SchemaElement{{}, newElement(labelling.Column, Int, false)}
	elements[0].NumChildren.Set(1)
	root, err := parquetrow.Tree(elements)
	if err != nil {
		return err
	}
	f.labels.leaf = newLeaf(root.Children[0])
	f.leaves = append(f.leaves, f.labels.leaf)
	return nil
}

// appendLabelled moves the label from the end of the input's record to its column.
func (e *encoder) appendLabelled(dst, record []byte, cells []table.Cell) ([]byte, error) {
	record, entry := parquetrow.CutLabel(record)
	if e.labels.leaf != nil {
		dst, err := e.appendColumns(dst, record, cells)
		return append(dst, entry...), err
	}
	if label, present := parquetrow.Label(entry); present && !slices.Contains(e.schema.Retimed, e.labels.cell) {
		cells[e.labels.cell] = table.Cell{Kind: table.Number, Text: strconv.AppendInt(nil, label, 10), Raw: entry}
	}
	return e.appendColumns(dst, record, cells)
}

// areMoved reports whether the rows of a group are not those that a sole input has from the given row on.
func (l *labels) areMoved(g *group, row int64) bool {
	if l == nil {
		return false
	}
	if l.leaf == nil || l.Only == nil {
		return true
	}
	own := g.chunks[len(g.chunks)-1]
	for label := range slices.Chunk(own.Plain, own.Width) {
		if int64(binary.LittleEndian.Uint64(label)) != l.Only.At(row) {
			return true
		}
		row++
	}
	return false
}

func (l *labels) haveOwnChunk() bool { return l != nil && l.leaf != nil }

// addTo adds the column of labels to a schema, and leaves the slices that other footers share as they are.
func (l *labels) addTo(footer *pq.FileMetaData) {
	footer.Schema = slices.Concat(footer.Schema, l.leaf.node.Elements())
	footer.Schema[0].NumChildren.V++
	footer.ColumnOrders = append(slices.Clip(footer.ColumnOrders), pq.ColumnOrder{Value: new(pq.TypeDefinedOrder)})
}

// hasLabelColumn reports whether the file gets a column for the labels.
// A file with a limit always does, since it is one of a folder whose files must share a schema.
func (f *file) hasLabelColumn(moved bool) bool {
	return f.labels.haveOwnChunk() && f.labels.Named && (moved || f.limit > 0)
}

// writtenChunks leaves out the chunk of labels while that is held back.
func (f *file) writtenChunks(g *group) []*chunk {
	if !f.labels.haveOwnChunk() || f.hasLabelColumn(g.moved) {
		return g.chunks
	}
	return g.chunks[:len(g.chunks)-1]
}

// completeLabels writes the labels that were held back, if the file needs them after all.
func (f *file) completeLabels() error {
	if f.labels == nil {
		return nil
	}
	f.moved = f.moved || f.labels.Only == nil || f.rows != f.metadata.Rows()
	if !f.hasLabelColumn(f.moved) {
		return nil
	}
	row := int64(0)
	for i := range f.entries {
		var described pq.RowGroup
		err := thrift.Unmarshal(new(thrift.CompactProtocol), f.entries[i], &described)
		if err != nil {
			return err
		}
		if len(described.Columns) == len(f.leaves) {
			break // From this row group on, the labels were written with their rows.
		}
		if err := f.writeLabels(&described, row); err != nil {
			return err
		}
		row += described.NumRows
		f.entries[i], err = marshal(&described)
		if err != nil {
			return err
		}
	}
	return nil
}

// writeLabels adds a chunk of labels to a row group that starts at the given row of the sole input.
func (f *file) writeLabels(described *pq.RowGroup, firstRow int64) error {
	c := newChunk(f.labels.leaf)
	var entry []byte
	for row := range described.NumRows {
		entry = parquetrow.AppendLabel(entry[:0], f.labels.Only.At(firstRow+row))
		c.Take(entry)
	}
	w := <-f.chunkEncoders
	defer w.release()
	if err := w.encode(c, f.limit); err != nil {
		return err
	}
	addChunk(described, c.meta, f.out.Size)
	return f.write(c.encoded)
}
