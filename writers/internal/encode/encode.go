// Package encode is the interface between the output targets and the package of each file format.
package encode

import (
	"errors"
	"fmt"
	"io"
	"sort"
	"unicode/utf8"

	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// Schema describes the rows to write.
type Schema struct {
	Columns []table.Column
	Axis    timestamp.Axis
	Origin  table.Origin
	// Rows means that the columns start with the input's, and each row comes with its record.
	Rows bool
	// Native means that the output has the input's format, and cells carry their Raw form.
	Native bool
}

// Format writes one shape.
type Format interface {
	// Verbatim reports that the encoders need records alone.
	Verbatim() bool
	NewEncoder() Encoder
	// NewFile starts a file of at most limit bytes, unless its one row is too large. Zero is no limit.
	NewFile(w io.Writer, limit int64) File
}

// Encoder turns rows into bytes for a File. Each goroutine needs its own.
type Encoder interface {
	Append(dst, record []byte, cells []table.Cell) ([]byte, error)
}

// File is one output file.
type File interface {
	// Appetite is how many bytes of rows Write should be offered, unless there are no more.
	Appetite() int
	// Write takes some of the leading rows. It takes none only when the file is full, and never from an empty file.
	Write(rows Encoded) (taken int, err error)
	// Flush passes on all that was written, for a reader who is waiting.
	Flush() error
	Close() error
}

// Encoded is encoded rows, end to end.
type Encoded struct {
	Data  []byte
	Ends  []int
	Start int // of the first row
}

// Len counts the rows.
func (r Encoded) Len() int { return len(r.Ends) }

// Bytes returns all rows.
func (r Encoded) Bytes() []byte {
	if len(r.Ends) == 0 {
		return nil
	}
	return r.Data[r.Start:r.Ends[len(r.Ends)-1]]
}

// Slice returns a view of the rows from lo up to hi.
func (r Encoded) Slice(lo, hi int) Encoded {
	if lo > 0 {
		r.Start = r.Ends[lo-1]
	}
	r.Ends = r.Ends[lo:hi]
	return r
}

// Within counts the leading rows that fit in so many bytes.
func (r Encoded) Within(bytes int64) int {
	return sort.Search(len(r.Ends), func(i int) bool { return int64(r.Ends[i]-r.Start) > bytes })
}

// Reset empties the rows.
func (r *Encoded) Reset() { r.Data, r.Ends, r.Start = r.Data[:0], r.Ends[:0], 0 }

// End marks what was appended to Data as a row.
func (r *Encoded) End() { r.Ends = append(r.Ends, len(r.Data)) }

// Append copies more rows, which may be a view of these.
func (r *Encoded) Append(more Encoded) {
	shift := len(r.Data) - more.Start
	r.Data = append(r.Data, more.Bytes()...)
	for _, end := range more.Ends {
		r.Ends = append(r.Ends, end+shift)
	}
}

// Text returns a cell's text, spelling an instant into scratch.
func Text(cell *table.Cell, axis *timestamp.Axis, scratch *[]byte) []byte {
	if cell.Kind != table.Instant {
		return cell.Text
	}
	*scratch = axis.Append((*scratch)[:0], cell.Time)
	return *scratch
}

// CheckUTF8 is for the formats that can hold nothing else.
func CheckUTF8(text []byte) error {
	if utf8.Valid(text) {
		return nil
	}
	return fault.Data(fmt.Sprintf("%s is not UTF-8; say what it is with --encoding, such as --encoding windows-1252", fault.Quote(text)))
}

// CheckNames applies CheckUTF8 to the names of the columns.
func (s Schema) CheckNames() error {
	for _, c := range s.Columns {
		if err := CheckUTF8([]byte(c.Name)); err != nil {
			return fmt.Errorf("the column name %w", err)
		}
	}
	return nil
}

// ErrOutgrown means that a cell does not fit the type that was chosen for its column, which has been widened.
var ErrOutgrown = errors.New("a column needs a wider type than its earlier rows")

// Counter counts what is written through it.
type Counter struct {
	Writer io.Writer
	Size   int64
}

func (c *Counter) Write(data []byte) (int, error) {
	n, err := c.Writer.Write(data)
	c.Size += int64(n)
	return n, err
}
