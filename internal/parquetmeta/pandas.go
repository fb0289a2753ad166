package parquetmeta

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const pandasKey = "pandas"

// frame is the pandas item, as the pandas developer guide describes it
// under "Storing pandas DataFrame objects in Apache Parquet format".
type frame struct {
	Index      []jsontext.Value `json:"index_columns"`  // the names of columns, or one Range
	Headings   []members        `json:"column_indexes"` // the type of the column names, for each level of them
	Columns    []frameColumn    `json:"columns"`
	Attributes jsontext.Value   `json:"attributes,omitzero"`
	Rest       members          `json:",embed"`
}

// frameColumn describes one column in the pandas item.
type frameColumn struct {
	Name       jsontext.Value `json:"name"`
	Field      string         `json:"field_name,omitzero"`
	PandasType string         `json:"pandas_type"`
	NumpyType  string         `json:"numpy_type"`
	Metadata   jsontext.Value `json:"metadata"`
}

// field returns the name of the Parquet column. Old writers leave out field_name, and name then serves.
func (c *frameColumn) field() string {
	var name string
	_ = json.Unmarshal(c.Name, &name) // A name that is no string is not that of a column.
	return cmp.Or(c.Field, name)
}

// isNullable reports whether the dtype is one such as Int64, which holds nulls without turning into floats.
func (c *frameColumn) isNullable() bool {
	return c.NumpyType == "boolean" || c.NumpyType != "" && unicode.IsUpper(rune(c.NumpyType[0]))
}

// untypedColumn describes a column without a specific dtype, so that pandas derives one from the Arrow type.
func untypedColumn(name jsontext.Value, field string) frameColumn {
	return frameColumn{Name: name, Field: field, PandasType: "object", NumpyType: "object"}
}

// level is a level of a pandas index. It is stored in a column, or is a range whose labels may get a column.
type level struct {
	field string
	name  string // in JSON
}

// frameFile is the pandas item of one input.
type frameFile struct {
	*frame
	columns map[string]*frameColumn
	levels  []level
}

// readFrame decodes the pandas item of an input. It returns false if the item is missing or damaged.
func readFrame(in *Input, labelling *Labelling) (frameFile, bool) {
	file := frameFile{frame: new(frame), columns: map[string]*frameColumn{}}
	if unmarshalPython(in.item(pandasKey), file.frame) != nil {
		return file, false
	}
	for i := range file.Columns {
		file.columns[file.Columns[i].field()] = &file.Columns[i]
	}
	if labelling.UsesRangeOf(in) {
		file.levels = []level{newLevel(labelling.Column, in.Labels.Name)}
	}
	for _, descriptor := range file.Index {
		var field string
		if json.Unmarshal(descriptor, &field) == nil && file.columns[field] != nil {
			file.levels = append(file.levels, newLevel(field, file.columns[field].Name))
		}
	}
	return file, true
}

func newLevel(field string, name jsontext.Value) level {
	name = name.Clone()
	if name.Canonicalize() != nil {
		return level{field: field, name: "null"}
	}
	return level{field: field, name: string(name)}
}

// framePlan is the pandas item of the output, without the parts that depend on which rows a file gets.
type framePlan struct {
	frame
	original string  // the text of the first input's item
	levels   []level // nil unless all inputs have the same
}

// uniteFrames unites the pandas items of the inputs. It returns nil unless every input has one.
// To save memory, it decodes one file's item at a time.
func (p *Plan) uniteFrames(folderKeys []string) *framePlan {
	united := &framePlan{original: p.inputs.files[0].item(pandasKey)}
	columns := make([]*frameColumn, len(p.columns))
	undescribed := slices.Clone(folderKeys) // the columns that no input describes
	for fileIndex, in := range p.inputs.files {
		file, hasItem := readFrame(in, p.labelling)
		if !hasItem {
			return nil
		}
		if fileIndex == 0 {
			united.frame = *file.frame
			united.levels = file.levels
		}
		united.keepCommon(file)
		undescribed = slices.DeleteFunc(undescribed, func(name string) bool { return file.columns[name] != nil })
		for i, column := range p.columns {
			if described := file.columns[column.Node.Element.Name]; described != nil {
				columns[i] = uniteDtypes(columns[i], described)
			}
		}
	}
	united.Columns = []frameColumn{}
	for i, column := range p.columns {
		if columns[i] != nil {
			united.Columns = append(united.Columns, column.fitDtype(*columns[i]))
		} else {
			undescribed = append(undescribed, column.Node.Element.Name)
		}
	}
	// pandas would fail to convert the name of a new column to the headings' type, such as a date.
	if !united.hasTextHeadings() && !all(undescribed, united.isLevel) {
		united.Headings = []members{}
	}
	return united
}

// keepCommon drops the parts of the plan that are not true of another file.
func (f *framePlan) keepCommon(file frameFile) {
	if !slices.Equal(f.levels, file.levels) {
		f.levels = nil
		f.Headings = []members{} // The index columns become ordinary ones, whose names may not have the headings' type.
	}
	sameHeading := func(a, b members) bool { return maps.EqualFunc(a, b, sameJSON) }
	if !slices.EqualFunc(f.Headings, file.Headings, sameHeading) {
		f.Headings = []members{}
	}
	if !sameJSON(f.Attributes, file.Attributes) {
		f.Attributes = nil
	}
}

// hasTextHeadings reports whether the column names are plain text, rather than numbers, dates or tuples.
func (f *framePlan) hasTextHeadings() bool {
	return len(f.Headings) == 1 && sameJSON(f.Headings[0]["pandas_type"], quoteJSON("unicode"))
}

func (f *framePlan) isLevel(field string) bool {
	return slices.ContainsFunc(f.levels, func(l level) bool { return l.field == field })
}

// uniteDtypes returns a description that is true of both a and b. a is nil for the first file that has the column.
func uniteDtypes(a, b *frameColumn) *frameColumn {
	if a == nil {
		return b
	}
	alike := a.PandasType == b.PandasType && sameJSON(a.Metadata, b.Metadata)
	switch {
	case alike && (a.NumpyType == b.NumpyType || a.isNullable()):
		return a
	case alike && b.isNullable():
		return b
	}
	return new(untypedColumn(a.Name, a.Field))
}

// fitDtype adapts the inputs' description of a column to the column that is written.
func (c *plannedColumn) fitDtype(described frameColumn) frameColumn {
	switch dictionary := c.field.Dictionary; {
	case dictionary != nil && c.categories[0] != nil:
		described.PandasType = "categorical"
		described.NumpyType = fmt.Sprintf("int%d", dictionary.Index.Parameters[0])
		if values := c.categories[0].Values; values != nil {
			described.Metadata = fmt.Appendf(nil, `{"num_categories": %d, "ordered": %t}`, len(values), dictionary.Ordered)
		}
	case !c.isCopy:
		return untypedColumn(described.Name, described.Field)
	}
	return described
}

// spellFrame returns the pandas item for one file, or "" if there is none.
func (p *Plan) spellFrame(written Written) string {
	if p.frame == nil {
		return ""
	}
	f := p.frame.frame
	if p.rangeHolds(written) {
		return respell(&f, p.frame.original)
	}
	f.Index = []jsontext.Value{}
	f.Columns = slices.Clone(f.Columns)
	for _, l := range p.frame.levels {
		hasColumn := slices.ContainsFunc(f.Columns, func(c frameColumn) bool { return c.field() == l.field })
		isLabelColumn := written.LabelColumn && l.field == p.labelling.Column
		if isLabelColumn && !hasColumn {
			labels := frameColumn{Name: jsontext.Value(l.name), Field: l.field, PandasType: "int64", NumpyType: "int64"}
			f.Columns = append(f.Columns, labels)
		}
		if hasColumn || isLabelColumn {
			f.Index = append(f.Index, quoteJSON(l.field))
		}
	}
	return respell(&f, p.frame.original)
}

// rangeHolds reports whether a sole input's range is still true of a file.
// The default range 0, 1, 2, ... is true in any order of rows.
func (p *Plan) rangeHolds(written Written) bool {
	only := p.inputs.files[0]
	if len(p.inputs.files) > 1 || only.Labels == nil || !written.AllRows || written.LabelColumn {
		return false
	}
	return only.Labels.isDefault() || written.InPlace
}
