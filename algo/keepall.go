package algo

import "tsthin/internal/table"

// KeepAll is the reducer that keeps every row.
type KeepAll struct{ Out table.Output }

// Feed implements Reducer.
func (k KeepAll) Feed(rows *table.Rows, runs []table.Run) error {
	for _, run := range runs {
		k.Out.Keep(rows, int(run.From), int(run.To))
	}
	return nil
}

// Finish implements Reducer.
func (KeepAll) Finish() error { return nil }

// Pending implements Reducer.
func (KeepAll) Pending(int32) int64 { return table.NothingPending }
