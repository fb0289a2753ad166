package parquetmeta

import (
	"reflect"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"tsthin/internal/arrowschema"
	"tsthin/internal/parquetrow"
)

// Column is a top-level field of the output.
type Column struct {
	Node *parquetrow.Node
	// FromInputs means that its values are those of the inputs' column of the same name.
	FromInputs bool
	// Source is that column in one of the inputs, if they agree on its type.
	Source *parquetrow.Node
}

// Output describes the files to be written.
type Output struct {
	Columns []Column
	// FolderKeys names the columns whose values are only in the names of folders. Readers of the whole folder add them again.
	FolderKeys []string
	// CopiesRows is false for rows that are computed, which have no index.
	CopiesRows bool
}

// plannedColumn is a Column with what Plan has worked out for it.
type plannedColumn struct {
	Column
	files      []*Input // the inputs that its values come from
	isCopy     bool     // there are such inputs, and they all store it as the output does
	field      *arrowschema.Field
	categories []*Categories // by leaf
}

// Plan is the metadata of an output.
type Plan struct {
	inputs     *Inputs
	columns    []plannedColumn
	copiesRows bool
	labelling  *Labelling
	hasArrow   bool
	frame      *framePlan
	geo        *geo
	spelled    map[Written][]format.KeyValue
}

// Plan works out the metadata of an output. It fails if the inputs' descriptions of a column cannot be reconciled.
func (s *Inputs) Plan(output Output) (*Plan, error) {
	p := &Plan{inputs: s, copiesRows: output.CopiesRows, spelled: map[Written][]format.KeyValue{}}
	for _, column := range output.Columns {
		planned, err := s.planColumn(column)
		if err != nil {
			return nil, err
		}
		p.columns = append(p.columns, planned)
		p.hasArrow = p.hasArrow || column.Node.Measure.Duration != 0 || slices.ContainsFunc(planned.files, (*Input).hasArrow)
	}
	var err error
	if output.CopiesRows {
		p.labelling, err = s.Labelling()
		if err != nil {
			return nil, err
		}
		p.frame = p.uniteFrames(output.FolderKeys)
	}
	p.geo, err = p.uniteGeo()
	return p, err
}

func (s *Inputs) planColumn(column Column) (plannedColumn, error) {
	var versions []version
	if column.FromInputs {
		versions = s.versions(column.Node.Element.Name, column.Source)
	}
	planned := plannedColumn{Column: column, isCopy: len(versions) > 0}
	for _, v := range versions {
		if v.isNullPlaceholderFor(column.Node) {
			continue
		}
		planned.files = append(planned.files, v.Input)
		planned.isCopy = planned.isCopy && (!column.Node.IsFlat() || v.storedAs(column.Node))
	}
	planned.isCopy = planned.isCopy && len(planned.files) > 0
	var err error
	planned.field, planned.categories, err = uniteField(column.Node, versions)
	return planned, err
}

// Rows counts the rows of the inputs.
func (p *Plan) Rows() int64 { return p.inputs.rows }

// Labelling returns how the labels of the inputs' ranges are stored, or nil if the records have no labels to write.
func (p *Plan) Labelling() *Labelling { return p.labelling }

// Categories returns an element for each leaf of the output. The element is nil unless the leaf is a categorical.
func (p *Plan) Categories() (byLeaf []*Categories) {
	for _, column := range p.columns {
		byLeaf = append(byLeaf, column.categories...)
	}
	return byLeaf
}

// Written is what one file of the output holds.
type Written struct {
	// AllRows means that it has as many rows as the inputs.
	AllRows bool
	// InPlace means that each row is where it was in the sole input.
	InPlace bool
	// LabelColumn means that the labels follow the planned columns, as an optional INT64.
	LabelColumn bool
}

// Items returns the metadata of one file. An item that is still true keeps its bytes.
// It must not be called concurrently.
func (p *Plan) Items(written Written) []format.KeyValue {
	if _, known := p.spelled[written]; !known {
		p.spelled[written] = p.spell(written)
	}
	return p.spelled[written]
}

func (p *Plan) spell(written Written) []format.KeyValue {
	first := p.inputs.files[0]
	revised := map[string]string{pandasKey: p.spellFrame(written), geoKey: p.spellGeo(written), arrowschema.Key: ""}
	if written.LabelColumn || !p.keepsSchema() {
		// These items list the columns. Spark and Avro readers would not see a column that is missing from the list.
		revised["org.apache.spark.sql.parquet.row.metadata"] = ""
		revised["parquet.avro.schema"] = ""
	}
	if p.hasArrow {
		embedded := first.embedded
		if !first.hasArrow() {
			embedded = first.items
		}
		revised[arrowschema.Key] = p.spellArrow(written, p.revise(embedded, revised))
	}
	return p.revise(first.items, revised)
}

// keepsSchema reports whether the output has just the columns of each input, with their types.
func (p *Plan) keepsSchema() bool {
	same := func(column plannedColumn, node *parquetrow.Node) bool {
		return column.Source != nil && reflect.DeepEqual(column.Node.Elements(), node.Elements())
	}
	for root := range p.inputs.layouts {
		if !slices.EqualFunc(p.columns, root.Children, same) {
			return false
		}
	}
	return true
}

// revise returns items with the new values in revised, where "" removes an item. Any other item stays if all inputs agree on it.
// The items geo and ARROW:schema are added if they are missing, and their new values differ from the first input's.
func (p *Plan) revise(items arrowschema.Metadata, revised map[string]string) (kept arrowschema.Metadata) {
	for _, item := range items {
		value, isRevised := revised[item.Key]
		firstValue := p.inputs.files[0].item(item.Key)
		switch {
		case isRevised && value != "":
			kept = append(kept, format.KeyValue{Key: item.Key, Value: value})
		case !isRevised && all(p.inputs.files[1:], func(in *Input) bool { return in.item(item.Key) == firstValue }):
			kept = append(kept, item)
		}
	}
	for _, key := range []string{geoKey, arrowschema.Key} {
		_, listed := kept.Lookup(key)
		if !listed && revised[key] != "" && revised[key] != p.inputs.files[0].item(key) {
			kept = append(kept, format.KeyValue{Key: key, Value: revised[key]})
		}
	}
	return kept
}

// spellArrow returns the item ARROW:schema for one file. A schema that is unchanged keeps its original text.
func (p *Plan) spellArrow(written Written, embedded arrowschema.Metadata) string {
	schema := &arrowschema.Schema{Metadata: embedded}
	for _, column := range p.columns {
		schema.Fields = append(schema.Fields, column.field)
	}
	if written.LabelColumn {
		labels := &arrowschema.Field{Name: p.labelling.Column, Nullable: true, Type: arrowschema.Integer(64, true)}
		schema.Fields = append(schema.Fields, labels)
	}
	original := p.inputs.files[0].item(arrowschema.Key)
	if before, err := arrowschema.Decode(original); err == nil && reflect.DeepEqual(schema, before) {
		return original
	}
	return schema.Encode()
}
