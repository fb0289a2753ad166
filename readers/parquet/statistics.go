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
// It returns false if the footer lacks the bounds of some row group.
func (f *File) Bounds(column int, visit func(least, greatest table.Cell)) bool {
	f, err := f.withRowGroups()
	if err != nil {
		return false // The caller then has to scan the file, which reports the error.
	}
	for _, group := range f.nonEmptyRowGroups() {
		least, greatest, known := f.schema.bounds(group, column)
		if !known {
			return false
		}
		visit(least, greatest)
	}
	return true
}

// BoundsOfColumns returns a function that works like Bounds, for a caller that asks about many columns.
// If the row groups were dropped to save memory, the footer is read again only once, rather than for each column.
func (f *File) BoundsOfColumns() func(column int, visit func(least, greatest table.Cell)) bool {
	reloaded, err := f.withRowGroups()
	if err != nil {
		return func(int, func(_, _ table.Cell)) bool { return false }
	}
	return reloaded.Bounds
}

// groupsToRead returns the row groups that may hold wanted rows. For a skim it returns only the first and the last of those.
func (f *File) groupsToRead(request format.Request) []rowGroup {
	groups := f.nonEmptyRowGroups()
	if request.WantsTimeRange != nil {
		groups = slices.DeleteFunc(groups, func(group rowGroup) bool {
			least, greatest, known := f.schema.bounds(group, request.TimeColumn)
			return known && !request.WantsTimeRange(least, greatest)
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

// statistics returns the trustworthy part of the footer's statistics for a column in one row group.
func (s *schema) statistics(group rowGroup, column int) format.Statistics {
	c := s.columns[column]
	if !c.node.IsFlat() {
		return format.Statistics{}
	}
	l := &s.leaves[c.firstLeaf]
	stored := &group.Columns[c.firstLeaf].MetaData.Statistics
	nulls, hasNullCount := stored.NullCount.Get()
	trusted := format.Statistics{
		NoNulls:   l.MaxDefinition == 0 || hasNullCount && nulls == 0,
		OnlyNulls: l.MaxDefinition > 0 && hasNullCount && nulls == group.NumRows,
		NoNaN:     l.Class != parquetrow.Float,
	}
	least, greatest, hasBounds := s.bounds(group, column)
	switch {
	case l.Class == parquetrow.Text && l.Width == 0:
		trusted.IsText = true
		trusted.HasBounds = len(stored.MaxValue) > 0
		trusted.Least, trusted.Greatest = stored.MinValue, stored.MaxValue
	case hasBounds && l.Class == parquetrow.Float:
		trusted.HasBounds = true
		trusted.Least = number.AppendFloat(nil, floatOf(stored.MinValue), 64)
		trusted.Greatest = number.AppendFloat(nil, floatOf(stored.MaxValue), 64)
	case hasBounds:
		trusted.HasBounds = true
		trusted.Least, trusted.Greatest = least.Text, greatest.Text
	}
	return trusted
}

// bounds returns the least and greatest cell of a column in one row group, if the footer has trustworthy ones.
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

// hasSignedOrder reports whether the leaf holds signed numbers. For other types, writers have disagreed on the sort order.
func (l *leaf) hasSignedOrder() bool {
	switch l.physicalType {
	case pq.Int32, pq.Int64, pq.Float, pq.Double:
		return l.Class != parquetrow.Unsigned
	}
	return false
}
