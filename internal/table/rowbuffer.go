package table

// RowBuffer is a run that owns its rows.
type RowBuffer struct {
	Rows
	Origins []StoredRow
	Records []byte
}

// StoredRow is what a Store knows of a row beside its columns.
type StoredRow struct {
	Position, Line int64
	Part           int32
	End            uint32 // of its record
}

// Reset empties the store and gives it so many columns.
func (s *RowBuffer) Reset(numbers, texts int) {
	s.Len, s.Source = 0, s
	s.Times, s.Index, s.Origins, s.Records = s.Times[:0], s.Index[:0], s.Origins[:0], s.Records[:0]
	s.Numbers, s.Texts = Resize(s.Numbers, numbers), Resize(s.Texts, texts)
	for c := range s.Numbers {
		s.Numbers[c].Reset(0)
	}
	for c := range s.Texts {
		s.Texts[c].Reset(0, nil)
	}
}

// Append copies the run's rows from lo up to hi. The run must have times.
func (s *RowBuffer) Append(run *Rows, lo, hi int) {
	s.Times = append(s.Times, run.Times[lo:hi]...)
	for c := range s.Numbers {
		from, to := &run.Numbers[c], &s.Numbers[c]
		if len(from.Residuals)+len(to.Residuals) == 0 {
			to.Floats, to.HasNull = append(to.Floats, from.Floats[lo:hi]...), to.HasNull || from.HasNull
			continue
		}
		for i := lo; i < hi; i++ {
			to.Push(from.At(i))
		}
	}
	for i := lo; i < hi; i++ {
		for c := range s.Texts {
			s.Texts[c].Push(run.Texts[c].At(i), run.Texts[c].IsNull(i))
		}
		s.Records = run.Source.AppendRecord(s.Records, int(run.Index[i]))
		s.EndRow(run.Position(i), run.Place(i))
	}
}

// EndRow completes a row whose cells and record have been appended.
func (s *RowBuffer) EndRow(position int64, place Place) {
	s.Origins = append(s.Origins, StoredRow{position, place.Line, place.Part, uint32(len(s.Records))})
	s.Index = append(s.Index, int32(s.Len))
	s.Len++
}

// Position implements Source.
func (s *RowBuffer) Position(row int) int64 { return s.Origins[row].Position }

// Place implements Source.
func (s *RowBuffer) Place(row int) Place { return Place{s.Origins[row].Part, s.Origins[row].Line} }

// AppendRecord implements Source.
func (s *RowBuffer) AppendRecord(dst []byte, row int) []byte {
	start := uint32(0)
	if row > 0 {
		start = s.Origins[row-1].End
	}
	return append(dst, s.Records[start:s.Origins[row].End]...)
}

// Err implements Source.
func (s *RowBuffer) Err() error { return nil }
