package parquet

import (
	"slices"

	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/internal/number"
	"tsthin/internal/parquetrow"
	"tsthin/internal/table"
	"tsthin/readers/internal/format"
)

// Bounds calls visit with the least and greatest cell of a column in each row group.
// It returns false if the footer does not tell them all.
func (f *File) Bounds(column int, visit func(least, greatest table.Cell)) bool {
	f, err := f.withRowGroups()
	if err != nil {
		return false // The scan that has to follow reports it.
	}
	for _, group := range f.nonEmptyGroups() {
		least, greatest, known := f.schema.bounds(group, column)
		if !known {
			return false
		}
		visit(least, greatest)
	}
	return true
}

// BoundsOfColumns returns Bounds for asking about many columns. A footer that was dropped is then read only once.
func (f *File) BoundsOfColumns() func(column int, visit func(least, greatest table.Cell)) bool {
	whole, err := f.withRowGroups()
	if err != nil {
		return func(int, func(_, _ table.Cell)) bool { return false }
	}
	return whole.Bounds
}

// groupsToRead prunes the row groups that have no wanted row. For a skim it keeps only the first and last of the rest.
func (f *File) groupsToRead(request format.Request) []rowGroup {
	groups := f.nonEmptyGroups()
	if request.Wanted != nil {
		groups = slices.DeleteFunc(groups, func(group rowGroup) bool {
			least, greatest, known := f.schema.bounds(group, request.TimeColumn)
			return known && !request.Wanted(least, greatest)
		})
	}
	for _, test := range request.GroupTests {
		groups = slices.DeleteFunc(groups, func(group rowGroup) bool { return !test.MayMeet(f.schema.statistics(group, test.Column)) })
	}
	if request.Skim && len(groups) > 2 {
		return []rowGroup{groups[0], groups[len(groups)-1]}
	}
	return groups
}

// statistics returns all that can be trusted of what the footer says about a column in one row group.
func (s *schema) statistics(group rowGroup, column int) format.Statistics {
	c := s.columns[column]
	if !c.node.IsFlat() {
		return format.Statistics{}
	}
	l := &s.leaves[c.firstLeaf]
	stored := &group.Columns[c.firstLeaf].MetaData.Statistics
	nulls, areCounted := stored.NullCount.Get()
	known := format.Statistics{
		NoNulls:   l.MaxDefinition == 0 || areCounted && nulls == 0,
		OnlyNulls: l.MaxDefinition > 0 && areCounted && nulls == group.NumRows,
		NoNaN:     l.Class != parquetrow.Float,
	}
	least, greatest, hasBounds := s.bounds(group, column)
	switch {
	case l.Class == parquetrow.Text && l.Width == 0:
		known.IsText = true
		known.HasBounds = len(stored.MaxValue) > 0
		known.Least, known.Greatest = stored.MinValue, stored.MaxValue
	case hasBounds && l.Class == parquetrow.Float:
		known.HasBounds = true
		known.Least = number.AppendFloat(nil, floatOf(stored.MinValue), 64)
		known.Greatest = number.AppendFloat(nil, floatOf(stored.MaxValue), 64)
	case hasBounds:
		known.HasBounds = true
		known.Least, known.Greatest = least.Text, greatest.Text
	}
	return known
}

// bounds reads the statistics of a column in one row group.
func (s *schema) bounds(group rowGroup, column int) (least, greatest table.Cell, known bool) {
	c := s.columns[column]
	l := &s.leaves[c.firstLeaf]
	statistics := &group.Columns[c.firstLeaf].MetaData.Statistics
	hasBounds := len(statistics.MinValue) == l.Width && len(statistics.MaxValue) == l.Width
	if !hasBounds || !c.node.IsFlat() || !l.hasSignedOrder() {
		return table.Cell{}, table.Cell{}, false
	}
	least.Text, least.Kind = l.appendText(nil, statistics.MinValue)
	greatest.Text, greatest.Kind = l.appendText(nil, statistics.MaxValue)
	return least, greatest, true
}

// hasSignedOrder is true of the types whose statistics can be trusted. Writers have differed on the order of the others.
func (l *leaf) hasSignedOrder() bool {
	switch l.physicalType {
	case pq.Int32, pq.Int64, pq.Float, pq.Double:
		return l.Class != parquetrow.Unsigned
	}
	return false
}
