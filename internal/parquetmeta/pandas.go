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
	Index      []jsontext.Value `json:"index_columns"` // the names of columns, or one Range
	Headings   []members        `json:"column_indexes"`
	Columns    []frameColumn    `json:"columns"`
	Attributes jsontext.Value   `json:"attributes,omitzero"`
	Rest       members          `json:",embed"`
}

type frameColumn struct {
	Name       jsontext.Value `json:"name"`
	Field      string         `json:"field_name,omitzero"`
	PandasType string         `json:"pandas_type"`
	NumpyType  string         `json:"numpy_type"`
	Metadata   jsontext.Value `json:"metadata"`
}

// field returns the name of the Parquet column. Old writers give the name alone.
func (c *frameColumn) field() string {
	var name string
	_ = json.Unmarshal(c.Name, &name) // A name that is no string is not that of a column.
	return cmp.Or(c.Field, name)
}

// isNullable reports a dtype such as Int64, which holds nulls without turning into floats.
func (c *frameColumn) isNullable() bool {
	return c.NumpyType == "boolean" || c.NumpyType != "" && unicode.IsUpper(rune(c.NumpyType[0]))
}

// untypedColumn leaves the dtype to the Arrow type.
func untypedColumn(name jsontext.Value, field string) frameColumn {
	return frameColumn{Name: name, Field: field, PandasType: "object", NumpyType: "object"}
}

// level is a level of the index that has a column, or is to get one.
type level struct {
	field string
	name  string // in JSON
}

// frameFile is what one input's item says.
type frameFile struct {
	*frame
	columns map[string]*frameColumn
	levels  []level
}

// readFrame returns false if the input has no sound item.
func readFrame(in *Input, labelling *Labelling) (frameFile, bool) {
	file := frameFile{frame: new(frame), columns: map[string]*frameColumn{}}
	if unmarshalPython(in.item(pandasKey), file.frame) != nil {
		return file, false
	}
	for i := range file.Columns {
		file.columns[file.Columns[i].field()] = &file.Columns[i]
	}
	if labelling.Takes(in) {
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

// framePlan is the pandas item of the output, but for what depends on a file's rows.
type framePlan struct {
	frame
	original string
	levels   []level // nil unless all inputs have the same
}

// uniteFrames returns nil unless every input has the item. It holds one file's item at a time.
func (p *Plan) uniteFrames(folderKeys []string) *framePlan {
	united := &framePlan{original: p.inputs.files[0].item(pandasKey)}
	columns := make([]*frameColumn, len(p.columns))
	foreign := slices.Clone(folderKeys) // the columns that no input describes
	for number, in := range p.inputs.files {
		file, sound := readFrame(in, p.labelling)
		if !sound {
			return nil
		}
		if number == 0 {
			united.frame = *file.frame
			united.levels = file.levels
		}
		united.narrow(file)
		foreign = slices.DeleteFunc(foreign, func(name string) bool { return file.columns[name] != nil })
		for i, column := range p.columns {
			if own := file.columns[column.Node.Element.Name]; own != nil {
				columns[i] = uniteDtypes(columns[i], own)
			}
		}
	}
	united.Columns = []frameColumn{}
	for i, column := range p.columns {
		if columns[i] != nil {
			united.Columns = append(united.Columns, column.fitDtype(*columns[i]))
		} else {
			foreign = append(foreign, column.Node.Element.Name)
		}
	}
	if !united.hasTextHeadings() && !all(foreign, united.isLevel) {
		united.Headings = []members{}
	}
	return united
}

// narrow drops what is not true of another file.
func (f *framePlan) narrow(file frameFile) {
	if !slices.Equal(f.levels, file.levels) {
		f.levels = nil
		f.Headings = []members{} // The index columns join the others, and their names need not be of that type.
	}
	sameHeading := func(a, b members) bool { return maps.EqualFunc(a, b, sameJSON) }
	if !slices.EqualFunc(f.Headings, file.Headings, sameHeading) {
		f.Headings = []members{}
	}
	if !sameJSON(f.Attributes, file.Attributes) {
		f.Attributes = nil
	}
}

// hasTextHeadings reports whether any name can be a column's.
// pandas fails on one that it cannot turn into a number, date or tuple.
func (f *framePlan) hasTextHeadings() bool {
	return len(f.Headings) == 1 && sameJSON(f.Headings[0]["pandas_type"], quoteJSON("unicode"))
}

func (f *framePlan) isLevel(field string) bool {
	return slices.ContainsFunc(f.levels, func(l level) bool { return l.field == field })
}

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

// fitDtype makes the inputs' description of a column true of the one that is written.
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

// spellFrame completes the item for one file.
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
		switch {
		case slices.ContainsFunc(f.Columns, func(c frameColumn) bool { return c.field() == l.field }):
		case written.LabelColumn && l.field == p.labelling.Column:
			labels := frameColumn{Name: jsontext.Value(l.name), Field: l.field, PandasType: "int64", NumpyType: "int64"}
			f.Columns = append(f.Columns, labels)
		default:
			continue
		}
		f.Index = append(f.Index, quoteJSON(l.field))
	}
	return respell(&f, p.frame.original)
}

// rangeHolds reports whether a sole input's range is still true. The default range claims nothing of the rows' order.
func (p *Plan) rangeHolds(written Written) bool {
	only := p.inputs.files[0]
	if len(p.inputs.files) > 1 || only.Labels == nil || !written.AllRows || written.LabelColumn {
		return false
	}
	return only.Labels.isDefault() || written.InPlace
}
