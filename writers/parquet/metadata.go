package parquet

import (
	"slices"

	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/internal/parquetmeta"
	"tsthin/internal/parquetrow"
)

// planMetadata works out which metadata of the Parquet inputs the footers may repeat. The nodes are those of the fields.
func (f *Format) planMetadata(nodes []*parquetrow.Node, fields []field) error {
	inputs := f.schema.Origin.Parquet
	if inputs == nil {
		return nil
	}
	output := parquetmeta.Output{CopiesRows: f.schema.HasRecords}
	for i, node := range nodes {
		output.Columns = append(output.Columns, f.traceSource(node, fields[i].columns[0]))
	}
	for _, omitted := range f.Omitted {
		output.FolderKeys = append(output.FolderKeys, f.schema.Columns[omitted].Name)
	}
	plan, err := inputs.Plan(output)
	if err != nil {
		return err
	}
	f.metadata = plan
	for leaf, united := range f.metadata.Categories() {
		f.leaves[leaf].categories = newCategories(united)
	}
	return f.planLabels(f.metadata.Labelling())
}

// traceSource describes where the values of a top-level field come from. first is the field's first column.
// If the values are copied, it also gives the field's leaves the measures that they had in the input.
func (f *Format) traceSource(field *parquetrow.Node, first column) parquetmeta.Column {
	traced := parquetmeta.Column{Node: field}
	switch schemaColumn := f.schema.Columns[first.cell]; {
	case first.copiedLeaves != nil:
		traced.Source = schemaColumn.Field
		traced.FromInputs = true
	case first.copiesValue:
		traced.Source = schemaColumn.Leaf
		// The long layout gathers several columns under a new name.
		traced.FromInputs = schemaColumn.Name == schemaColumn.Leaf.DottedPath()
	default:
		// A computed, pinned or retimed column may share its name with an input column, but not its type or values.
		traced.FromInputs = f.schema.HasRecords && !first.pinned && !slices.Contains(f.schema.Retimed, first.cell)
		return traced
	}
	sources := traced.Source.Leaves()
	for i, leaf := range field.Leaves() {
		leaf.Measure = sources[i].Measure
	}
	return traced
}

// addMetadata adds the keys and values to a footer, and the column of labels if the file has one. footer.NumRows must be set.
func (f *file) addMetadata(footer *pq.FileMetaData, moved bool) {
	if f.metadata == nil {
		return
	}
	written := parquetmeta.Written{
		AllRows:     footer.NumRows == f.metadata.Rows(),
		InPlace:     !moved,
		LabelColumn: f.hasLabelColumn(moved),
	}
	footer.KeyValueMetadata = f.metadata.Items(written)
	if written.LabelColumn {
		f.labels.addTo(footer)
	}
}

// categories are the values that a categorical column can have. Each of the column's dictionaries starts with them, so that
// readers find them all, and in order, in any row group.
type categories struct {
	plain   []byte // in PLAIN encoding
	ordered bool
}

func newCategories(united *parquetmeta.Categories) *categories {
	if united == nil {
		return nil
	}
	c := &categories{ordered: united.Ordered}
	for _, value := range united.Values {
		c.plain = parquetrow.AppendByteArray(c.plain, []byte(value))
	}
	return c
}

// seed returns the values that each dictionary starts with, in a file of at most limit bytes.
// Unordered categories are left out if they would take more than a sixteenth of the file.
func (c *categories) seed(limit int64) []byte {
	crowdsOutRows := limit > 0 && int64(len(c.plain)) > limit/16
	if crowdsOutRows && !c.ordered {
		return nil
	}
	return c.plain
}
