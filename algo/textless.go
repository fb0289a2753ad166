package algo

import "tsthin/internal/table"

// Textless hides the rows' Texts from a reducer that uses row logs, which take none.
type Textless struct {
	Reducer
	view table.Rows
}

// Feed implements Reducer.
func (t *Textless) Feed(rows *table.Rows, runs []table.Run) error {
	t.view = *rows
	t.view.Texts = nil
	return t.Reducer.Feed(&t.view, runs)
}
