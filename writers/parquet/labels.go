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

// labels carries the labels of a pandas RangeIndex from the end of each record into a column.
//
// A RangeIndex is only metadata, such as "start at 10, step by 1". It stays true if one file gets all rows of a sole input
// in their order, and then no column is needed. But that is known only at the end of the file. So the column is left out
// until a row has moved, which means that the range no longer gives its label. completeLabels writes the column's chunks for
// the earlier row groups, just before the footer.
type labels struct {
	*parquetmeta.Labelling
	cell int   // the column in which other inputs store their labels, or -1 if there is none
	leaf *leaf // the leaf that is added for the labels, after all others; nil if cell is a column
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
		// The user chose the columns, so none may be added. The labels only serve to tell whether a row has moved.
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

// showMovedRows reports whether a group's labels differ from those that the sole input's range gives, from the given row on.
// It also returns true if there are labels but no such range. l may be nil.
func (l *labels) showMovedRows(g *group, row int64) bool {
	if l == nil {
		return false
	}
	if l.leaf == nil || l.Only == nil {
		return true
	}
	labelChunk := g.chunks[len(g.chunks)-1]
	for label := range slices.Chunk(labelChunk.Plain, labelChunk.Width) {
		if int64(binary.LittleEndian.Uint64(label)) != l.Only.At(row) {
			return true
		}
		row++
	}
	return false
}

// hasOwnChunk reports whether each group has an extra chunk for the labels. l may be nil.
func (l *labels) hasOwnChunk() bool { return l != nil && l.leaf != nil }

// addTo adds the column of labels to a footer's schema. It copies the slices that it changes, since other footers share them.
func (l *labels) addTo(footer *pq.FileMetaData) {
	footer.Schema = slices.Concat(footer.Schema, l.leaf.node.Elements())
	footer.Schema[0].NumChildren.V++
	footer.ColumnOrders = append(slices.Clip(footer.ColumnOrders), pq.ColumnOrder{Value: new(pq.TypeDefinedOrder)})
}

// hasLabelColumn reports whether the file gets a column for the labels.
// A file with a limit always does, since it is one of a folder whose files must share a schema.
func (f *file) hasLabelColumn(moved bool) bool {
	return f.labels.hasOwnChunk() && f.labels.Named && (moved || f.limit > 0)
}

// writtenChunks returns the chunks of a group that go into the file. The chunk of labels is left out while the file needs none.
func (f *file) writtenChunks(g *group) []*chunk {
	if !f.labels.hasOwnChunk() || f.hasLabelColumn(g.moved) {
		return g.chunks
	}
	return g.chunks[:len(g.chunks)-1]
}

// completeLabels writes chunks of labels for the row groups that were written without, if the file needs the column after all.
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
		c.AppendFromRecord(entry)
	}
	w := <-f.chunkEncoders
	defer w.release()
	if err := w.encode(c, f.limit); err != nil {
		return err
	}
	listChunk(described, c.meta, f.out.Size)
	return f.write(c.encoded)
}
