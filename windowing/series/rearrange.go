package series

import "tsthin/internal/table"

// spares has a spare buffer for each type of column. To rearrange a column, its cells are copied into the spare,
// and the two buffers are swapped.
type spares struct {
	index     []int32
	times     []int64
	floats    []float64
	residuals []int16
	spans     []table.Span
}

// move is a rearrangement of rows. A gather takes the new row i from rows[i]. A scatter sends the old row i to rows[i].
type move struct {
	rows     []int32
	scatters bool
}

// gather keeps the given rows.
func (s *spares) gather(rows *table.Rows, kept []int32) { s.rearrange(rows, move{rows: kept}) }

// scatter sends row i to destinations[i]. To group rows by series, this is faster than a gather:
// the writes stay within the first-level cache, whereas the reads of a gather would not.
func (s *spares) scatter(rows *table.Rows, destinations []int32) {
	s.rearrange(rows, move{rows: destinations, scatters: true})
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
