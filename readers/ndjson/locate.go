package ndjson

// Locate returns where the value of a column lies in a record. The range is empty if the record lacks that key.
func (s *splitter) Locate(record []byte, column int) (start, end int) {
	s.Split(record)
	// The bounds count from one byte before the record, and the first is that of the byte before the value.
	slot := s.scanner.slots.byColumn[column]
	start = int(s.row[slot])
	end = int(s.row[slot+1]) - 1
	if start >= end {
		return 0, 0
	}
	return start, end
}
