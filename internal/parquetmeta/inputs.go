package parquetmeta

import (
	"fmt"
	"slices"

	"tsthin/internal/arrowschema"
	"tsthin/internal/fault"
	"tsthin/internal/parquetrow"
)

// Inputs is the files of one table. It is read-only, so goroutines may share it.
type Inputs struct {
	files   []*Input
	rows    int64
	layouts map[*parquetrow.Node]layout // by root
}

// layout is an index of one schema's top-level fields and table columns.
type layout struct {
	byNode map[*parquetrow.Node]place
	byName map[string]place
}

// place is where a node lies in its schema.
type place struct {
	node        *parquetrow.Node
	field       int // the top-level field that holds it
	leaf        int // the index of its first leaf among the leaves of the file
	leafInField int // the index of that leaf among the leaves of the top-level field
}

func newLayout(root *parquetrow.Node) layout {
	l := layout{byNode: map[*parquetrow.Node]place{}, byName: map[string]place{}}
	leaf := 0
	for i, field := range root.Children {
		first := leaf
		l.add(place{node: field, field: i, leaf: first})
		for _, column := range field.Columns() {
			l.add(place{node: column, field: i, leaf: leaf, leafInField: leaf - first})
			leaf += column.LeafCount
		}
	}
	return l
}

func (l layout) add(p place) {
	l.byNode[p.node] = p
	if _, taken := l.byName[p.node.DottedPath()]; !taken {
		l.byName[p.node.DottedPath()] = p
	}
}

// Unite joins the files of a table. It fails if a column has different units in two files, such as seconds and milliseconds,
// because its numbers could then be neither compared nor written.
func Unite(files []*Input) (*Inputs, error) {
	s := &Inputs{files: files, layouts: map[*parquetrow.Node]layout{}}
	seen := measures{}
	for _, in := range files {
		s.rows += in.Rows
		if _, known := s.layouts[in.Root]; known {
			continue
		}
		fileLayout := newLayout(in.Root)
		s.layouts[in.Root] = fileLayout
		for _, column := range columnsOf(in.Root) {
			// Of several columns with one name, only the first is matched across files.
			if fileLayout.byName[column.DottedPath()].node != column {
				continue
			}
			if err := seen.add(in.Name, column); err != nil {
				return nil, err
			}
		}
	}
	return s, nil
}

// measures holds the measure of each leaf in the first file that has the leaf.
type measures map[leafName]fileMeasure

type leafName struct {
	column string
	leaf   int
}

type fileMeasure struct {
	file    string
	measure parquetrow.Measure
}

func (m fileMeasure) String() string { return fault.Printable(m.measure.String()) + " in " + m.file }

// add fails if an earlier file has another measure for a leaf of the column.
func (m measures) add(file string, column *parquetrow.Node) error {
	for i, leaf := range column.Leaves() {
		if leaf.IsAlwaysNull() {
			continue
		}
		name := leafName{column: column.DottedPath(), leaf: i}
		current := fileMeasure{file: file, measure: leaf.Measure}
		first, known := m[name]
		if !known {
			m[name] = current
		} else if first.measure != current.measure {
			return fault.Data(fmt.Sprintf("column %s holds %s but %s; save the files with one unit, or run them apart",
				fault.Quote(name.column), first, current))
		}
	}
	return nil
}

func columnsOf(root *parquetrow.Node) (columns []*parquetrow.Node) {
	for _, field := range root.Children {
		columns = append(columns, field.Columns()...)
	}
	return columns
}

// version is a column as one file has it.
type version struct {
	*Input
	place                    // its node is nil if the file's path supplies the column
	arrow *arrowschema.Field // the file's Arrow field for the column, or else the one that its Parquet type implies
}

// versions finds a column in each file that has it. If a file has two columns of that name, node tells which is meant.
// node may be nil, and the first of them is then taken.
func (s *Inputs) versions(name string, node *parquetrow.Node) (versions []version) {
	for _, in := range s.files {
		where, found := s.layouts[in.Root].byNode[node]
		if !found {
			where, found = s.layouts[in.Root].byName[name]
		}
		switch {
		case found:
			versions = append(versions, version{Input: in, place: where, arrow: in.arrowField(where)})
		case slices.Contains(in.Supplied, name):
			versions = append(versions, version{Input: in, arrow: &arrowschema.Field{}})
		}
	}
	return versions
}

// Timestamps reports whether the files that have a column all store it as timestamps, in whatever units.
// The timestamps must be all instants, and utc is then true, or all clock readings.
func (s *Inputs) Timestamps(column string) (areTimestamps, utc bool) {
	for _, v := range s.versions(column, nil) {
		if v.node == nil || !v.node.IsFlat() {
			return false, false
		}
		if v.node.IsAlwaysNull() {
			continue
		}
		meaning := v.node.Meaning()
		if meaning.Class != parquetrow.Timestamp || areTimestamps && meaning.UTC != utc {
			return false, false
		}
		areTimestamps = true
		utc = meaning.UTC
	}
	return areTimestamps, utc
}

func (in *Input) arrowField(where place) *arrowschema.Field {
	field := in.fields[where.field]
	switch {
	case field != nil && where.node == in.Root.Children[where.field]:
		return field
	case field != nil && where.node.IsFlat():
		return field.Leaves()[where.leafInField]
	}
	return impliedField(where.node)
}

// leaves splits a version into one for each of its leaves.
func (v version) leaves() []version {
	fields := v.arrow.Leaves()
	var leaves []version
	for i, node := range v.node.Leaves() {
		leaves = append(leaves, version{Input: v.Input, place: place{node: node, leaf: v.leaf + i}, arrow: fields[i]})
	}
	return leaves
}

// all reports whether a test holds for every element.
func all[T any](elements []T, test func(T) bool) bool {
	return !slices.ContainsFunc(elements, func(element T) bool { return !test(element) })
}
