package parquet

import (
	"encoding/binary"
	"strings"

	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/internal/parquetmeta"
	"tsthin/internal/parquetrow"
)

// planMetadata works out what the footers may say of the top-level fields, given the first column of each.
func (f *Format) planMetadata(fields []*parquetrow.Node, firsts []column) (err error) {
	inputs := f.shape.Origin.Parquet
	if inputs == nil {
		return nil
	}
	output := parquetmeta.Output{CopiesRows: f.shape.Rows}
	for i, field := range fields {
		output.Columns = append(output.Columns, f.trace(field, firsts[i]))
	}
	for _, omitted := range f.Omitted {
		output.FolderKeys = append(output.FolderKeys, f.shape.Columns[omitted].Name)
	}
	if f.metadata, err = inputs.Plan(output); err != nil {
		return err
	}
	for leaf, united := range f.metadata.Categories() {
		f.chunks[leaf].categories = newCategories(united)
	}
	return f.planLabels(f.metadata.Labelling())
}

// trace tells where the values of a field come from, and gives its leaves the measures that they had there.
func (f *Format) trace(field *parquetrow.Node, first column) parquetmeta.Column {
	traced := parquetmeta.Column{Node: field}
	switch own := f.shape.Columns[first.cell]; {
	case first.field != nil:
		traced.Source = own.Field
		traced.FromInputs = true
	case first.leaf:
		traced.Source = own.Leaf
		// The long layout gathers several columns under a new name.
		traced.FromInputs = own.Name == strings.Join(own.Leaf.Path, ".")
	default:
		// A computed column may have the name of one whose type it has not.
		traced.FromInputs = f.shape.Rows && !first.pinned
		return traced
	}
	sources := traced.Source.Leaves()
	for i, leaf := range field.Leaves() {
		leaf.Measure = sources[i].Measure
	}
	return traced
}

// describe completes a footer that has its rows.
func (f *file) describe(footer *pq.FileMetaData, moved bool) {
	if f.metadata == nil {
		return
	}
	written := parquetmeta.Written{AllRows: footer.NumRows == f.metadata.Rows(), InPlace: !moved, LabelColumn: f.hasLabelColumn(moved)}
	footer.KeyValueMetadata = f.metadata.Items(written)
	if written.LabelColumn {
		f.labels.addTo(footer)
	}
}

// categories start each dictionary of a categorical, so that readers find them all, and in order, in any row group.
type categories struct {
	plain   []string // in PLAIN encoding
	size    int64
	ordered bool
}

func newCategories(united *parquetmeta.Categories) *categories {
	if united == nil {
		return nil
	}
	c := &categories{ordered: united.Ordered}
	for _, value := range united.Values {
		plain := string(binary.LittleEndian.AppendUint32(nil, uint32(len(value)))) + value
		c.plain = append(c.plain, plain)
		c.size += int64(len(plain))
	}
	return c
}

// seed leaves out unordered categories where they would crowd the rows out of a chunk.
func (c *categories) seed(limit int64) []string {
	const leastShare = 16
	if c == nil || !c.ordered && limit > 0 && c.size > limit/leastShare {
		return nil
	}
	return c.plain
}
