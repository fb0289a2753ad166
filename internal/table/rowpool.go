package table

// Row is a copy of one row.
type Row struct {
	Position int64
	Time     int64
	Place    Place
	Record   []byte
	Kept     bool // it is in the output already

	holders int32
}

// RowPool lets all columns and windows that want a row share one copy of it. Each lane has its own.
type RowPool struct {
	free   []*Row
	recent [1024]*Row // by position
}

// Hold returns a copy of the i-th row, which lasts until it is released.
func (p *RowPool) Hold(rows *Rows, i int) *Row {
	position := rows.Position(i)
	if row := p.Find(position); row != nil {
		return row
	}
	row := p.New(position)
	rows.CopyRow(row, i)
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
		row = p.free[n-1]
		p.free = p.free[:n-1]
	} else {
		row = new(Row)
	}
	row.Position = position
	row.Kept = false
	row.holders = 1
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
	row.holders--
	if row.holders == 0 {
		p.free = append(p.free, row)
	}
}
