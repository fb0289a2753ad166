package parquetmeta

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"tsthin/internal/fault"
	"tsthin/internal/parquetrow"
)

// Range is a pandas RangeIndex. It gives each row a number, the row's label, which follows from the row's place in the file.
// So a Range becomes wrong once a row is dropped or moved.
type Range struct {
	Kind  string         `json:"kind"`
	Name  jsontext.Value `json:"name"`
	Start int64          `json:"start"`
	Stop  int64          `json:"stop"`
	Step  int64          `json:"step"`
}

// At returns the label of a row, counted from zero.
func (r *Range) At(row int64) int64 { return r.Start + row*r.Step }

func (r *Range) isNamed() bool { return len(r.Name) > 0 && r.Name.Kind() != 'n' }

// isDefault reports whether pandas would give the same labels to a file with no index.
func (r *Range) isDefault() bool { return !r.isNamed() && r.Start == 0 && r.Step == 1 }

// findRange returns the file's RangeIndex, or nil. Like pandas, it ignores a range whose length is not the number of rows.
func (in *Input) findRange() *Range {
	var index struct {
		Levels []jsontext.Value `json:"index_columns"`
	}
	if unmarshalPython(in.item(pandasKey), &index) != nil || len(index.Levels) != 1 {
		return nil
	}
	var r Range
	if json.Unmarshal(index.Levels[0], &r) != nil || r.Kind != "range" || r.Step == 0 {
		return nil
	}
	length := (r.Stop - r.Start) / r.Step
	if (r.Stop-r.Start)%r.Step != 0 {
		length++
	}
	if max(length, 0) != in.Rows {
		return nil
	}
	return &r
}

// labelColumn returns the name under which pandas would store the file's range as a column.
func (in *Input) labelColumn() string {
	if in.Labels.isNamed() {
		var name string
		if json.Unmarshal(in.Labels.Name, &name) != nil {
			name = string(in.Labels.Name)
		}
		if !in.hasColumn(name) {
			return name
		}
	}
	for level := 0; ; level++ {
		if name := fmt.Sprintf("__index_level_%d__", level); !in.hasColumn(name) {
			return name
		}
	}
}

// Labelling says how the labels of the inputs' ranges are stored when rows are copied to Parquet.
type Labelling struct {
	// Column is the name of the column that takes the labels. Other files may store their index in it.
	Column string
	// Named means that the index has a name. The labels of an unnamed index are not worth a column of their own.
	Named bool
	// Only is the range of a sole input, or nil. It stays true of an output file that has all the rows in their order.
	Only *Range
}

// Labelling returns nil if no labels matter. Otherwise the records of the table must end in their labels.
func (s *Inputs) Labelling() (*Labelling, error) {
	ranged := slices.DeleteFunc(slices.Clone(s.files), func(in *Input) bool { return in.Labels == nil })
	if len(ranged) == 0 {
		return nil, nil
	}
	first := ranged[0]
	if named := slices.IndexFunc(ranged, func(in *Input) bool { return in.Labels.isNamed() }); named >= 0 {
		first = ranged[named]
	}
	l := &Labelling{Column: first.labelColumn(), Named: first.Labels.isNamed()}
	for _, in := range ranged {
		if in.Labels.isNamed() && in.labelColumn() != l.Column {
			return nil, fault.Data(fmt.Sprintf(
				"the pandas index is %s in %s but %s in %s; give it one name, or run the files apart",
				fault.Quote(l.Column), first.Name, fault.Quote(in.labelColumn()), in.Name))
		}
	}
	stored := s.versions(l.Column, nil)
	misfit := slices.IndexFunc(stored, func(v version) bool { return !v.canHoldLabels() })
	switch {
	case misfit >= 0 && l.Named:
		return nil, fault.Data(fmt.Sprintf(
			"column %s is a pandas RangeIndex in %s but does not hold 64-bit integers in %s; run the files apart",
			fault.Quote(l.Column), first.Name, stored[misfit].Name))
	case misfit >= 0:
		return nil, nil
	case len(s.files) == 1 && !first.Labels.isDefault():
		l.Only = first.Labels
	case !l.Named && len(stored) == 0:
		return nil, nil
	}
	return l, nil
}

// canHoldLabels reports whether the version is a flat column of 64-bit integers with no unit.
func (v version) canHoldLabels() bool {
	return v.node != nil && v.node.IsFlat() && v.node.IsPlainInt64() && v.node.Measure == parquetrow.Measure{}
}

// UsesRangeOf reports whether the rows of a file get their labels from the file's range. They do not if that range is unnamed
// while another file's is named. l may be nil.
func (l *Labelling) UsesRangeOf(in *Input) bool {
	return l != nil && in.Labels != nil && in.labelColumn() == l.Column
}
