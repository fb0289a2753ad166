package parquet

import (
	"slices"

	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/internal/parquetmeta"
	"tsthin/internal/parquetrow"
)

// planMetadata works out what the footers may say of the top-level fields.
func (f *Format) planMetadata(nodes []*parquetrow.Node, fields []field) error {
	inputs := f.schema.Origin.Parquet
	if inputs == nil {
		return nil
	}
	output := parquetmeta.Output{CopiesRows: f.schema.Rows}
	for i, node := range nodes {
		output.Columns = append(output.Columns, f.trace(node, fields[i].columns[0]))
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

// trace tells where the values of a field come from, and gives its leaves the measures that they had there.
func (f *Format) trace(field *parquetrow.Node, first column) parquetmeta.Column {
	traced := parquetmeta.Column{Node: field}
	switch own := f.schema.Columns[first.cell]; {
	case first.copiedLeaves != nil:
		traced.Source = own.Field
		traced.FromInputs = true
	case first.copiesValue:
		traced.Source = own.Leaf
		// The long layout gathers several columns under a new name.
		traced.FromInputs = own.Name == own.Leaf.DottedPath()
	default:
		// A computed column may have the name of one whose type it has not.
		traced.FromInputs = f.schema.Rows && !first.pinned && !slices.Contains(f.schema.Retimed, first.cell)
		return traced
	}
	sources := traced.Source.Leaves()
	for i, leaf := range field.Leaves() {
		leaf.Measure = sources[i].Measure
	}
	return traced
}

// addMetadata completes a footer that has its rows.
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

// categories start each dictionary of a categorical, so that readers find them all, and in order, in any row group.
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
