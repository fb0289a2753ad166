package encode

import (
	"sort"

	"tsthin/internal/parquetrow"
)

// Encoded is encoded rows, end to end.
// Its buffers belong to whoever filled it. A function that is passed one must copy what it keeps after returning.
type Encoded struct {
	Data  []byte
	Ends  []int // the offset in Data at which each row ends
	Start int   // the offset in Data of the first row
	// Times has the time of each row, or is empty. Only a folder asks for them.
	Times []int64

	// The rows for a Parquet file with no size limit may be held as columns, instead of in Data.
	// Such an Encoded is written whole, and never sliced.
	Columns    []parquetrow.Column // by leaf column of the Parquet schema
	ColumnRows int                 // how many rows Columns holds
}

// Len counts the rows.
func (e Encoded) Len() int { return len(e.Ends) + e.ColumnRows }

// Bytes returns all rows.
func (e Encoded) Bytes() []byte {
	if len(e.Ends) == 0 {
		return nil
	}
	return e.Data[e.Start:e.Ends[len(e.Ends)-1]]
}

// Slice returns a view of the rows from lo up to hi.
func (e Encoded) Slice(lo, hi int) Encoded {
	if lo > 0 {
		e.Start = e.Ends[lo-1]
	}
	e.Ends = e.Ends[lo:hi]
	if len(e.Times) > 0 {
		e.Times = e.Times[lo:hi]
	}
	return e
}

// Within counts the leading rows that fit in the given number of bytes.
func (e Encoded) Within(bytes int64) int {
	return sort.Search(len(e.Ends), func(i int) bool { return int64(e.Ends[i]-e.Start) > bytes })
}

// Reset drops the rows and keeps the buffers.
func (e *Encoded) Reset() {
	e.Data = e.Data[:0]
	e.Ends = e.Ends[:0]
	e.Times = e.Times[:0]
	e.Start = 0
	e.ColumnRows = 0
}

// End marks what was appended to Data as a row.
func (e *Encoded) End() { e.Ends = append(e.Ends, len(e.Data)) }

// Append adds a copy of more rows. They may be a view of e's own buffers.
func (e *Encoded) Append(more Encoded) {
	shift := len(e.Data) - more.Start
	e.Data = append(e.Data, more.Bytes()...)
	e.Times = append(e.Times, more.Times...)
	for _, end := range more.Ends {
		e.Ends = append(e.Ends, end+shift)
	}
}
