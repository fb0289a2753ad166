package algo

import "tsthin/internal/table"

// KeepAll is the reducer that reduces nothing.
type KeepAll struct{ Out table.Output }

// Feed implements table.Reducer.
func (k KeepAll) Feed(run *table.Rows) error {
	for i := range run.Len {
		k.Out.Keep(run, i)
	}
	return nil
}

// Finish implements table.Reducer.
func (KeepAll) Finish() error { return nil }

// Pending implements table.Reducer.
func (KeepAll) Pending() int64 { return table.NothingPending }
