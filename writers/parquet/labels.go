package parquet

import (
	"encoding/binary"
	"slices"
	"strconv"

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
	cell  int          // the column in which other inputs store their labels, or -1
	chunk *chunkWriter // if there is no such column, the last of the format's chunks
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
	elements := []pq.SchemaElement{{}, newElement(labelling.Column, Int, false)}
	elements[0].NumChildren.Set(1)
	root, err := parquetrow.Tree(elements)
	if err != nil {
		return err
	}
	f.labels.chunk = newChunkWriter(root.Children[0], f.Compression)
	f.chunks = append(f.chunks, f.labels.chunk)
	return nil
}

// appendLabelled moves the label from the end of the input's record to its column.
func (e *encoder) appendLabelled(dst, record []byte, cells []table.Cell) ([]byte, error) {
	record, entry := parquetrow.CutLabel(record)
	if e.labels.chunk != nil {
		dst, err := e.appendColumns(dst, record, cells)
		return append(dst, entry...), err
	}
	if label, present := parquetrow.Label(entry); present {
		cells[e.labels.cell] = table.Cell{Kind: table.Number, Text: strconv.AppendInt(nil, label, 10), Raw: entry}
	}
	return e.appendColumns(dst, record, cells)
}

// areMoved reports whether the rows just taken are not those that a sole input has from the given row on.
func (l *labels) areMoved(row int64) bool {
	if l == nil {
		return false
	}
	if l.chunk == nil || l.Only == nil {
		return true
	}
	for label := range slices.Chunk(l.chunk.plain, l.chunk.Width) {
		if int64(binary.LittleEndian.Uint64(label)) != l.Only.At(row) {
			return true
		}
		row++
	}
	return false
}

func (l *labels) haveOwnChunk() bool { return l != nil && l.chunk != nil }

// addTo adds the column of labels to a schema, and leaves the slices that other footers share as they are.
func (l *labels) addTo(footer *pq.FileMetaData) {
	footer.Schema = slices.Concat(footer.Schema, l.chunk.node.Elements())
	footer.Schema[0].NumChildren.V++
	footer.ColumnOrders = append(slices.Clip(footer.ColumnOrders), pq.ColumnOrder{Value: new(pq.TypeDefinedOrder)})
}

// hasLabelColumn reports whether the file gets a column for the labels.
// A file with a limit always does, since it is one of a folder whose files must share a schema.
func (f *file) hasLabelColumn(moved bool) bool {
	return f.labels.haveOwnChunk() && f.labels.Named && (moved || f.limit > 0)
}

// writtenChunks leaves out the chunk of labels while that is held back.
func (f *file) writtenChunks(moved bool) []*chunkWriter {
	if !f.labels.haveOwnChunk() || f.hasLabelColumn(moved) {
		return f.chunks
	}
	return f.chunks[:len(f.chunks)-1]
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
	c := f.labels.chunk
	var entry []byte
	row := int64(0)
	for i := range f.groups {
		if len(f.groups[i].Columns) == len(f.chunks) {
			break // From this row group on, the labels were written with their rows.
		}
		c.reset()
		for range f.groups[i].NumRows {
			entry = parquetrow.AppendLabel(entry[:0], f.labels.Only.At(row))
			c.take(entry)
			row++
		}
		if err := c.encode(&f.scratches[0], f.limit); err != nil {
			return err
		}
		addChunk(&f.groups[i], c.meta, f.out.Size)
		if err := f.write(c.encoded); err != nil {
			return err
		}
	}
	return nil
}
