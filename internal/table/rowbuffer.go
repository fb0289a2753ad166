package table

// RowBuffer is Rows that own their cells and records, and are their own Source. Reset must be called before the first use,
// and the buffer must not be copied after that. Slices that are read from it last until it is next changed.
type RowBuffer struct {
	Rows
	Origins []StoredRow
	Records []byte
}

// StoredRow is what a RowBuffer knows of a row beside its columns.
type StoredRow struct {
	Position, Line int64
	Part           int32
	End            uint32 // where its record ends in RowBuffer.Records
}

// Place returns where the row stands in the input.
func (r StoredRow) Place() Place { return Place{Part: r.Part, Line: r.Line} }

// Reset empties the buffer, and sets how many columns of numbers and of texts it has.
func (b *RowBuffer) Reset(numbers, texts int) {
	b.Len = 0
	b.Source = b
	b.Times = b.Times[:0]
	b.Index = b.Index[:0]
	b.Origins = b.Origins[:0]
	b.Records = Reuse(b.Records)
	b.Numbers = Resize(b.Numbers, numbers)
	for c := range b.Numbers {
		b.Numbers[c].Reset(0)
	}
	b.Texts = Resize(b.Texts, texts)
	for c := range b.Texts {
		b.Texts[c].Reset(0, nil)
	}
}

// Append copies the rows from lo up to hi, which must have times.
func (b *RowBuffer) Append(rows *Rows, lo, hi int) {
	b.Times = append(b.Times, rows.Times[lo:hi]...)
	for c := range b.Numbers {
		b.Numbers[c].AppendFrom(&rows.Numbers[c], lo, hi)
	}
	for i := lo; i < hi; i++ {
		for c := range b.Texts {
			b.Texts[c].Push(rows.Texts[c].At(i), rows.Texts[c].IsNull(i))
		}
		b.Records = rows.AppendRecord(b.Records, i)
		b.EndRow(rows.Position(i), rows.Place(i))
	}
}

// EndRow completes a row whose cells and record have been appended.
func (b *RowBuffer) EndRow(position int64, place Place) {
	b.Origins = append(b.Origins, StoredRow{Position: position, Line: place.Line, Part: place.Part, End: uint32(len(b.Records))})
	b.Index = append(b.Index, int32(b.Len))
	b.Len++
}

// Position implements Source.
func (b *RowBuffer) Position(row int) int64 { return b.Origins[row].Position }

// Place implements Source.
func (b *RowBuffer) Place(row int) Place { return b.Origins[row].Place() }

// AppendRecord implements Source.
func (b *RowBuffer) AppendRecord(dst []byte, row int) []byte {
	start := uint32(0)
	if row > 0 {
		start = b.Origins[row-1].End
	}
	return append(dst, b.Records[start:b.Origins[row].End]...)
}

// Err implements Source.
func (b *RowBuffer) Err() error { return nil }
