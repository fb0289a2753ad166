package algo

import (
	"tsthin/internal/number"
	"tsthin/internal/table"
)

// Column says where to find a value column in a table.Rows. The cells that are not null are the column's points.
type Column struct {
	Index  int
	IsText bool // Index refers to Rows.Texts, and not to Rows.Numbers
}

func (c Column) isNull(rows *table.Rows, i int) bool {
	if c.IsText {
		return rows.Texts[c.Index].IsNull(i)
	}
	return number.IsNull(rows.Numbers[c.Index].Floats[i])
}

// FirstAndLast returns the indexes of the first and last point from lo up to hi. If there is none, first is greater than last.
func (c Column) FirstAndLast(rows *table.Rows, lo, hi int) (first, last int) {
	if !c.IsText && !rows.Numbers[c.Index].HasNull {
		return lo, hi - 1
	}
	return c.skipNulls(rows, lo, hi)
}

func (c Column) skipNulls(rows *table.Rows, lo, hi int) (first, last int) {
	for lo < hi && c.isNull(rows, lo) {
		lo++
	}
	for hi-1 > lo && c.isNull(rows, hi-1) {
		hi--
	}
	return lo, hi - 1
}

// ByColumn holds a T for each column of each series. The entries of one series lie together in memory. No entry ever moves, so
// a pointer to one stays valid. A ByColumn is not safe for concurrent use.
type ByColumn[T any] struct {
	columns int32
	entries table.BySeries[T]
}

// NewByColumn returns an empty ByColumn for the given number of columns.
func NewByColumn[T any](columns int) ByColumn[T] { return ByColumn[T]{columns: int32(columns)} }

// At returns the entry of a series' column, which starts out as the zero T.
func (b *ByColumn[T]) At(series int32, column int) *T {
	return b.entries.At(series*b.columns + int32(column))
}
