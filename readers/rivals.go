package readers

import (
	"slices"
	"strings"

	"tsthin/internal/table"
)

// namesInUse is the names of the columns that a job works on. A JSON key that comes after the probe may be meant instead of
// one of them, and the job then has to start over.
type namesInUse struct {
	all   []string
	empty []string // those that have had only nulls, and so may yet prove to be objects
}

func (t *Table) namesInUse(plan *table.ReadPlan) namesInUse {
	columns := slices.Concat(plan.Keys, plan.Numbers, plan.Texts, t.testedColumns(anyTest))
	if plan.Time == table.TimeRequired {
		columns = append(columns, t.Schema.TimeColumns...)
	}
	for column, c := range t.Schema.Columns {
		if c.FromPath {
			columns = append(columns, column)
		}
	}
	empty := slices.DeleteFunc(slices.Clone(t.choosingColumns()), func(column int) bool {
		return !t.dataset.learned.IsKindGuessed(t.inferred, column)
	})
	return namesInUse{all: t.Schema.Names(columns), empty: t.Schema.Names(empty)}
}

// isRival reports whether a new name differs from one in use at most in case, or is a field of one.
func (n namesInUse) isRival(name string) bool {
	isSame := func(inUse string) bool { return strings.EqualFold(name, inUse) }
	isParent := func(inUse string) bool { return table.IsFieldOf(name, inUse) }
	return slices.ContainsFunc(n.all, isSame) || slices.ContainsFunc(n.empty, isParent)
}
