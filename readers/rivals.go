package readers

import (
	"slices"

	"tsthin/internal/table"
)

// isRival reports whether a new JSON key would take the place of a column that the reader itself uses.
func (t *Table) isRival(key string) bool {
	return t.isFromPath(key) || t.wouldBeTested(key) || t.isFieldOfChoosingColumn(key)
}

func (t *Table) isFromPath(name string) bool {
	return slices.ContainsFunc(t.Schema.Columns, func(c table.Column) bool { return c.FromPath && c.Name == name })
}

// wouldBeTested reports whether a condition means the new key, and has so far matched a name in another case.
func (t *Table) wouldBeTested(key string) bool {
	widened := &table.Schema{Columns: append(slices.Clip(t.Schema.Columns), table.Column{Name: key})}
	for _, c := range slices.Concat(t.dataset.options.Where, t.dataset.options.Keep) {
		if c.Column(widened) == len(t.Schema.Columns) {
			return true
		}
	}
	return false
}

// isFieldOfChoosingColumn reports whether a key or a tested column, which has had only nulls, proves to be an object.
func (t *Table) isFieldOfChoosingColumn(key string) bool {
	return slices.ContainsFunc(t.choosingColumns(), func(column int) bool {
		return t.dataset.learned.IsKindGuessed(t.inferred, column) && table.IsFieldOf(key, t.Schema.Columns[column].Name)
	})
}
