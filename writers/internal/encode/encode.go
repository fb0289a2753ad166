package encode

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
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
	// HasRecords means that the columns start with those of the input, and each row comes with its record.
	HasRecords bool
	// Native means that the output has the input's format, and cells carry their Raw form.
	Native bool

	// If HasRecords is set, the next three fields say how the rows differ from the input's.
	Reshaped bool  // a row does not start with the cells of its record, so it has to be written cell by cell
	Selected bool  // the user chose the columns, so no other may be added
	Retimed  []int // the columns whose values are not those of the input's column of that name

	// SplitOnly are further columns that --split-by may name. Their cells follow the others, and go only into labels.
	SplitOnly []table.Column
	// AppendTime spells the time of a row for the manifest. It is nil if the rows have none.
	AppendTime func(dst []byte, time int64) []byte
}

// HasWholeRecords reports whether each record holds just the cells of its row.
func (s Schema) HasWholeRecords() bool {
	return !s.Reshaped && s.Origin.VerbatimColumns == len(s.Columns)
}

// Format writes rows of one schema. Its encoders may work concurrently, but only one of its files may be open at a time.
type Format interface {
	// Verbatim reports that the encoders copy records and ignore cells.
	Verbatim() bool
	NewEncoder() Encoder
	// NewFile starts a file of at most limit bytes. Only a file with a single row may be larger. Zero is no limit.
	NewFile(w io.Writer, limit int64) File
}

// Encoder turns rows into bytes for a File. Each goroutine needs its own.
type Encoder interface {
	// Append appends one row to dst. It keeps none of its arguments.
	Append(dst, record []byte, cells []table.Cell) ([]byte, error)
}

// VectorEncoder is an Encoder that has a quicker way for many rows at once.
type VectorEncoder interface {
	// EncodeVectors fills an empty piece with what Append would make of the rows. It declines, and leaves the piece empty,
	// if a cell has any fault or the rows come to much more than sizeLimit bytes.
	EncodeVectors(piece *Encoded, rows table.Vectors, sizeLimit int) bool
}

// Sealer is an Encoder that can do some of the File's work ahead, on a piece that has all its rows.
// That work then runs on the encoders' goroutines, in parallel.
type Sealer interface {
	Seal(piece *Encoded)
}

// Lagging is a File that writes its rows some time after it has taken them. The more threads it has, the more it lags.
type Lagging interface {
	// Settle writes all that a single thread would have written by now. A failure comes with the next Write or Close.
	Settle()
}

// File is one output file. It is for one goroutine at a time.
type File interface {
	// WantedBytes is how many bytes of rows Write should be offered, unless there are no more.
	WantedBytes() int
	// Write takes some of the leading rows, and returns how many. Zero means that the file is full.
	// A file without rows always takes at least one.
	Write(rows Encoded) (taken int, err error)
	// Flush passes on all that was written, for a reader who is waiting.
	Flush() error
	// Close completes the file. It does not close the writer beneath.
	Close() error
}

// IsUTF8 is utf8.Valid, but quicker for short ASCII text.
func IsUTF8(text []byte) bool {
	const highBits = 0x8080808080808080
	// The load may take in bytes beyond the text. At worst, they send an ASCII text the slow way.
	if len(text) <= 8 && cap(text) >= 8 && binary.LittleEndian.Uint64(text[:8])&highBits == 0 {
		return true
	}
	return utf8.Valid(text)
}

// CheckUTF8 returns a data error for text that is not UTF-8, which NDJSON and Parquet cannot hold.
func CheckUTF8(text []byte) error {
	if utf8.Valid(text) {
		return nil
	}
	return fault.Data(fmt.Sprintf(
		"%s is not UTF-8; say what it is with --encoding, such as --encoding windows-1252", fault.Quote(text)))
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

// ErrTypeTooNarrow means that a cell does not fit the type that was chosen for its column.
// The encoder has noted a wider type for the next attempt.
var ErrTypeTooNarrow = errors.New("a column needs a wider type than its earlier rows")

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
