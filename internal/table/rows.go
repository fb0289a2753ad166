package table

// Place is where a row stands in the input.
type Place struct {
	Part int32 // which input
	Line int64 // from 1; for Parquet, the row
}

// Before reports whether p comes earlier in the input than other.
func (p Place) Before(other Place) bool {
	return p.Part < other.Part || p.Part == other.Part && p.Line < other.Line
}

// Source gives out the rows behind a run. A record is a row in its input's own form, which only a Decoder understands.
type Source interface {
	Position(row int) int64 // rises in input order
	Place(row int) Place
	AppendRecord(dst []byte, row int) []byte
	// Err returns a failure that AppendRecord met.
	Err() error
}

// Rows is a stretch of rows in columns, most often of one series. It lasts only for the call that it is passed to.
type Rows struct {
	Len     int
	Times   []int64 // empty if the job has no time
	Numbers []Numbers
	Texts   []Texts
	Index   []int32 // the source's row for each of these
	Source  Source
	Batch   *Batch // if set, the columns and the source last as long as it is retained
}

// Position returns the place of the i-th row in input order.
func (r *Rows) Position(i int) int64 { return r.Source.Position(int(r.Index[i])) }

// Place returns where the i-th row stands.
func (r *Rows) Place(i int) Place { return r.Source.Place(int(r.Index[i])) }

// Time returns the i-th row's time, or NoTime.
func (r *Rows) Time(i int) int64 {
	if len(r.Times) == 0 {
		return NoTime
	}
	return r.Times[i]
}

// CopyRow fills row with the i-th row, reusing its record's buffer.
func (r *Rows) CopyRow(row *Row, i int) {
	row.Position, row.Place, row.Time = r.Position(i), r.Place(i), r.Time(i)
	row.Record = r.Source.AppendRecord(row.Record[:0], int(r.Index[i]))
}

// View makes r show the rows of whole from lo up to hi.
func (r *Rows) View(whole *Rows, lo, hi int) {
	r.Len, r.Index, r.Source, r.Batch, r.Times = hi-lo, whole.Index[lo:hi], whole.Source, whole.Batch, nil
	if len(whole.Times) > 0 {
		r.Times = whole.Times[lo:hi]
	}
	r.Numbers, r.Texts = Resize(r.Numbers, len(whole.Numbers)), Resize(r.Texts, len(whole.Texts))
	for c := range whole.Numbers {
		r.Numbers[c] = whole.Numbers[c].Slice(lo, hi)
	}
	for c := range whole.Texts {
		r.Texts[c] = whole.Texts[c].Slice(lo, hi)
	}
}

// Move overwrites row `to` with row `from`.
func (r *Rows) Move(to, from int) {
	r.Times[to], r.Index[to] = r.Times[from], r.Index[from]
	for c := range r.Numbers {
		r.Numbers[c].Set(to, r.Numbers[c].At(from))
	}
	for c := range r.Texts {
		r.Texts[c].Spans[to] = r.Texts[c].Spans[from]
	}
}

// Row is a copy of one row.
type Row struct {
	Position int64
	Time     int64
	Place    Place
	Record   []byte
	Kept     bool // it is in the output already

	holders int32
}

// RowPool lets all columns and windows that want a row share one copy of it.
type RowPool struct {
	free   []*Row
	recent [1024]*Row // by position
}

// Hold returns a copy of the run's i-th row, which lasts until it is released.
func (p *RowPool) Hold(run *Rows, i int) *Row {
	position := run.Position(i)
	if row := p.Find(position); row != nil {
		return row
	}
	row := p.New(position)
	run.CopyRow(row, i)
	return row
}

// Find holds the row at a position again, if a copy is at hand.
func (p *RowPool) Find(position int64) *Row {
	row := p.recent[uint64(position)%uint64(len(p.recent))]
	if row == nil || row.Position != position || row.holders == 0 {
		return nil
	}
	return row.Share()
}

// New returns a held row for the caller to fill.
func (p *RowPool) New(position int64) *Row {
	var row *Row
	if n := len(p.free); n > 0 {
		row, p.free = p.free[n-1], p.free[:n-1]
	} else {
		row = new(Row)
	}
	row.Position, row.Kept, row.holders = position, false, 1
	p.recent[uint64(position)%uint64(len(p.recent))] = row
	return row
}

// Share adds a holder.
func (r *Row) Share() *Row {
	r.holders++
	return r
}

// Release ends one hold. A nil row is ignored.
func (p *RowPool) Release(row *Row) {
	if row == nil {
		return
	}
	if row.holders--; row.holders == 0 {
		p.free = append(p.free, row)
	}
}
