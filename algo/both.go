package algo

import "tsthin/internal/table"

// Both runs two reducers on the same rows.
type Both [2]Reducer

// Feed implements Reducer.
func (b Both) Feed(rows *table.Rows, runs []table.Run) error {
	if err := b[0].Feed(rows, runs); err != nil {
		return err
	}
	return b[1].Feed(rows, runs)
}

// Finish implements Reducer.
func (b Both) Finish() error {
	if err := b[0].Finish(); err != nil {
		return err
	}
	return b[1].Finish()
}

// Pending implements Reducer.
func (b Both) Pending(series int32) int64 { return min(b[0].Pending(series), b[1].Pending(series)) }
