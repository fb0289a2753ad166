package readers

import (
	"slices"

	"tsthin/internal/table"
)

// mayAffectJob reports whether a JSON key that first appears after the probe matters, so that the job has to start over.
// It matters if the caller would use it, or if it would take the place of a column that the reader itself uses.
// A plan without WouldUse ignores all such keys.
func (t *Table) mayAffectJob(column table.NewColumn, plan *table.ReadPlan) bool {
	if plan.WouldUse == nil {
		return false
	}
	key := column.Name
	return plan.WouldUse(column) || t.isFromPath(key) || t.wouldBeTested(key) || t.isFieldOfChoosingColumn(key)
}

// isFromPath reports whether a folder or --file-column gives a column of that name. Live input cannot start over for that.
func (t *Table) isFromPath(name string) bool {
	if t.dataset.mode.isLive {
		return false
	}
	return slices.ContainsFunc(t.Schema.Columns, func(c table.Column) bool { return c.FromPath && c.Name == name })
}

// wouldBeTested reports whether a condition means the new key, and has so far matched a name in another case.
func (t *Table) wouldBeTested(key string) bool {
	conditions := slices.Concat(t.dataset.options.Where, t.dataset.options.Keep)
	if len(conditions) == 0 || t.Schema.Index(key) < 0 {
		return false
	}
	widened := &table.Schema{Columns: append(slices.Clip(t.Schema.Columns), table.Column{Name: key})}
	for _, c := range conditions {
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
