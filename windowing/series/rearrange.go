package series

import "tsthin/internal/table"

// spares are the buffers that columns are moved into. Each is then swapped with its column.
type spares struct {
	index     []int32
	times     []int64
	floats    []float64
	residuals []int16
	spans     []table.Span
}

// move says where each row comes from or, if it scatters, where each goes.
type move struct {
	rows     []int32
	scatters bool
}

// gather keeps the given rows.
func (s *spares) gather(rows *table.Rows, kept []int32) { s.rearrange(rows, move{rows: kept}) }

// scatter sends each row to a new place. Writing to many series stays within the
// first-level cache, where reading from them would not.
func (s *spares) scatter(rows *table.Rows, places []int32) {
	s.rearrange(rows, move{rows: places, scatters: true})
}

func (s *spares) rearrange(rows *table.Rows, m move) {
	reorder(&rows.Index, &s.index, m)
	reorder(&rows.Times, &s.times, m)
	for i := range rows.Numbers {
		reorder(&rows.Numbers[i].Floats, &s.floats, m)
		reorder(&rows.Numbers[i].Residuals, &s.residuals, m)
	}
	for i := range rows.Texts {
		reorder(&rows.Texts[i].Spans, &s.spans, m)
	}
}

func reorder[T int16 | int32 | int64 | float64 | table.Span](column, spare *[]T, m move) {
	if len(*column) == 0 {
		return
	}
	rows := m.rows
	from := *column
	to := table.Resize(*spare, len(rows))
	*column = to
	*spare = from
	if !m.scatters {
		for i, row := range rows {
			to[i] = from[row]
		}
		return
	}
	from = from[:len(rows)]
	for len(rows) >= 4 && len(from) >= 4 {
		to[rows[0]] = from[0]
		to[rows[1]] = from[1]
		to[rows[2]] = from[2]
		to[rows[3]] = from[3]
		rows = rows[4:]
		from = from[4:]
	}
	for i, row := range rows {
		to[row] = from[i]
	}
}
