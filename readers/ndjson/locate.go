package ndjson

// Locate returns where the value of a column lies in a record. The range is empty if the record lacks that key.
func (s *splitter) Locate(record []byte, column int) (start, end int) {
	s.Split(record)
	// The bounds refer to s.padded, which has one byte before the record. A value's first bound is the byte before it,
	// so only the end needs correcting.
	slot := s.scanner.slots.byColumn[column]
	start = int(s.row[slot])
	end = int(s.row[slot+1]) - 1
	if start >= end {
		return 0, 0
	}
	return start, end
}
