package table

// Place is where a row stands in the input, for a message. It does not identify the row:
// the elements of a JSON array may share a line.
type Place struct {
	Part int32 // which input
	Line int64 // from 1; for Parquet, the row
}

// Before reports whether p comes earlier in the input than other.
func (p Place) Before(other Place) bool {
	return p.Part < other.Part || p.Part == other.Part && p.Line < other.Line
}

// Source gives the positions, places and records of the rows that some columns were converted from. A record is a row in its
// input's own form, which only a Decoder understands. All methods may be called concurrently.
type Source interface {
	// Position rises in input order, or in sorted order once the input is sorted.
	Position(row int) int64
	Place(row int) Place
	AppendRecord(dst []byte, row int) []byte
	// Err returns a failure that AppendRecord met.
	Err() error
}

// Rows is some rows, column by column. It lasts for the call that it is passed to, or while its Batch is retained.
type Rows struct {
	Len     int
	Times   []int64 // empty if the job has no time
	Numbers []Numbers
	Texts   []Texts
	Index   []int32 // the source's row for each of these
	Source  Source
	Batch   *Batch // nil if the rows are a copy that cannot be retained
}

// IsWholeBatch reports whether these are a batch's own rows, rather than a copy or a view of some of them.
func (r *Rows) IsWholeBatch() bool { return r.Batch != nil && r == &r.Batch.Rows }

// Position returns the position of the i-th row: its number in input order, or in sorted order once the input is sorted.
func (r *Rows) Position(i int) int64 { return r.Source.Position(int(r.Index[i])) }

// Place returns the file and line of the i-th row.
func (r *Rows) Place(i int) Place { return r.Source.Place(int(r.Index[i])) }

// AppendRecord appends the i-th row in its input's own form.
func (r *Rows) AppendRecord(dst []byte, i int) []byte {
	return r.Source.AppendRecord(dst, int(r.Index[i]))
}

// Time returns the i-th row's time, or NoTime.
func (r *Rows) Time(i int) int64 {
	if len(r.Times) == 0 {
		return NoTime
	}
	return r.Times[i]
}

// CopyRow fills row with the i-th row, reusing its record's buffer.
func (r *Rows) CopyRow(row *Row, i int) {
	row.Position = r.Position(i)
	row.Place = r.Place(i)
	row.Time = r.Time(i)
	row.Record = r.AppendRecord(row.Record[:0], i)
}

// View makes r show the rows of whole from lo up to hi.
func (r *Rows) View(whole *Rows, lo, hi int) {
	r.Len = hi - lo
	r.Index = whole.Index[lo:hi]
	r.Source = whole.Source
	r.Batch = whole.Batch
	r.Times = nil
	if len(whole.Times) > 0 {
		r.Times = whole.Times[lo:hi]
	}
	r.Numbers = Resize(r.Numbers, len(whole.Numbers))
	for c := range whole.Numbers {
		r.Numbers[c] = whole.Numbers[c].Slice(lo, hi)
	}
	r.Texts = Resize(r.Texts, len(whole.Texts))
	for c := range whole.Texts {
		r.Texts[c] = whole.Texts[c].Slice(lo, hi)
	}
}
