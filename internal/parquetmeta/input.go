package parquetmeta

import (
	"cmp"
	"reflect"
	"slices"

	"tsthin/internal/arrowschema"
	"tsthin/internal/parquetrow"
)

// Input is one file. It must not change once Unite has seen it.
type Input struct {
	Name string
	Rows int64
	// Root is the file's schema. Files with equal schemas should share it.
	Root *parquetrow.Node
	// Supplied names the columns that the file lacks, and whose values come from the key folders in its path.
	Supplied []string
	// Dictionaries visits the values in a leaf's dictionary pages, until visit returns false.
	// It reports whether those are all the values that the leaf can have.
	Dictionaries func(leaf int, visit func(value []byte) bool) (complete bool, err error)
	// Labels is the file's pandas RangeIndex, if it has one.
	Labels *Range

	items    arrowschema.Metadata
	embedded arrowschema.Metadata // the items inside ARROW:schema, which are the ones that pyarrow reads
	fields   []*arrowschema.Field // by top-level field; nil where the file has no matching Arrow field
}

// NewInput reads a footer's items, and sets the measures of the leaves. An item that is damaged counts as absent.
func NewInput(name string, root *parquetrow.Node, items arrowschema.Metadata, rows int64) *Input {
	in := &Input{Name: name, Rows: rows, Root: root, items: items, fields: make([]*arrowschema.Field, len(root.Children))}
	encoded, _ := items.Lookup(arrowschema.Key)
	if schema, err := arrowschema.Decode(encoded); err == nil {
		in.embedded = schema.Metadata
		in.matchFields(schema.Fields)
	}
	in.Labels = in.findRange()
	return in
}

// Share reports whether the file has the same schema as an earlier one. If so, the file drops its own copy and points to the
// earlier one's, which saves memory in a folder of many thousands of files.
func (in *Input) Share(earlier *Input) bool {
	if !in.Root.Equal(earlier.Root) {
		return false
	}
	in.Root = earlier.Root
	if reflect.DeepEqual(in.fields, earlier.fields) {
		in.fields = earlier.fields
	}
	if slices.Equal(in.items, earlier.items) {
		in.items = earlier.items
		in.embedded = earlier.embedded
	}
	return true
}

// matchFields pairs the Arrow fields with the top-level Parquet fields, and sets the measures of their leaves.
// It checks names and types rather than trusting positions, since some tools change the columns and copy the old Arrow schema.
func (in *Input) matchFields(fields []*arrowschema.Field) {
	byName := map[string][]*arrowschema.Field{}
	for _, field := range fields {
		byName[field.Name] = append(byName[field.Name], field)
	}
	for i, node := range in.Root.Children {
		candidates := byName[node.Element.Name]
		if len(candidates) == 0 {
			continue
		}
		field := candidates[0]
		byName[field.Name] = candidates[1:]
		nodes := node.Leaves()
		leaves := field.Leaves()
		isFlatField := len(field.Children) == 0
		if node.IsFlat() != isFlatField || !slices.EqualFunc(nodes, leaves, describes) {
			continue
		}
		in.fields[i] = field
		for k, leaf := range leaves {
			nodes[k].Measure = measureOf(leaf)
		}
	}
}

func measureOf(leaf *arrowschema.Field) (measure parquetrow.Measure) {
	if leaf.Type.Kind == arrowschema.Duration {
		measure.Duration = leaf.Type.Unit()
	}
	if name, _ := leaf.Metadata.Lookup(extensionName); name == "pandas.period" {
		measure.Period, _ = leaf.Metadata.Lookup(extensionMetadata)
	}
	return measure
}

// item returns the value of a key in the footer or, failing that, inside ARROW:schema. It returns "" if neither has the key.
func (in *Input) item(key string) string {
	inFooter, _ := in.items.Lookup(key)
	embedded, _ := in.embedded.Lookup(key)
	return cmp.Or(inFooter, embedded)
}

func (in *Input) hasArrow() bool {
	return slices.ContainsFunc(in.fields, func(field *arrowschema.Field) bool { return field != nil })
}

// hasColumn reports whether the file, or its path, gives a top-level column of that name.
func (in *Input) hasColumn(name string) bool {
	isNamed := func(node *parquetrow.Node) bool { return node.Element.Name == name }
	return slices.ContainsFunc(in.Root.Children, isNamed) || slices.Contains(in.Supplied, name)
}
