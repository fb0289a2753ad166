package windowing

import "tsthin/internal/table"

// move says where each row comes from or, if it scatters, where each goes.
// Scattering to many series stays within the first-level cache, where gathering from them would not.
type move struct {
	rows     []int32
	scatters bool
}

// spares are the buffers that columns are moved into, and swapped with.
type spares struct {
	index  []int32
	times  []int64
	floats []float64
	rests  []int16
	spans  []table.Span
}

func (s *spares) rearrange(run *table.Rows, m move) {
	reorder(&run.Index, &s.index, m)
	reorder(&run.Times, &s.times, m)
	for i := range run.Numbers {
		reorder(&run.Numbers[i].Floats, &s.floats, m)
		reorder(&run.Numbers[i].Residuals, &s.rests, m)
	}
	for i := range run.Texts {
		reorder(&run.Texts[i].Spans, &s.spans, m)
	}
}

func reorder[T int16 | int32 | int64 | float64 | table.Span](column, spare *[]T, m move) {
	if len(*column) == 0 {
		return
	}
	from, to, rows := *column, table.Resize(*spare, len(m.rows)), m.rows
	if *column, *spare = to, from; !m.scatters {
		for i, row := range rows {
			to[i] = from[row]
		}
		return
	}
	for from = from[:len(rows)]; len(rows) >= 4 && len(from) >= 4; rows, from = rows[4:], from[4:] {
		to[rows[0]], to[rows[1]], to[rows[2]], to[rows[3]] = from[0], from[1], from[2], from[3]
	}
	for i, row := range rows {
		to[row] = from[i]
	}
}
