package encode

import (
	"io"
	"math"
)

// Lines makes the files of a format that is a header and then a line per row.
// Its files share compressors, so only one may be open at a time.
type Lines struct {
	Header      []byte
	Compression Compression
	// IsArray makes each file a JSON array. The rows must then start with ArraySeparator, and not end their line.
	IsArray bool

	// These are kept from file to file, as they are costly to make.
	mainCompressor  compressor
	trialCompressor compressor // for finding out whether a long row fits
}

// ArraySeparator comes before each row of an array. A file drops the comma before its first row.
const ArraySeparator = ",\n"

const arrayStart, arrayEnd, emptyArrayEnd = "[", "\n]\n", "]\n"

// NewFile implements Format.
func (l *Lines) NewFile(w io.Writer, limit int64) File {
	if limit == 0 {
		limit = math.MaxInt64
	}
	plain := plainFile{out: Counter{Writer: w}, header: l.Header, limit: limit}
	if l.IsArray {
		plain.isArray = true
		plain.header = []byte(arrayStart)
		plain.limit -= int64(len(arrayEnd))
	}
	if l.Compression == None {
		return &plain
	}
	if l.IsArray {
		plain.limit -= maxFramingBytes // The closing bracket may need a compressed member of its own.
	}
	f := &compressedFile{plainFile: plain, lines: l}
	f.openMember()
	return f
}

// plainFile is a file of lines without compression.
type plainFile struct {
	out    Counter
	header []byte // nil once it is written
	limit  int64  // less the room that is reserved for the end of an array
	rows   int

	isArray bool
}

func (f *plainFile) WantedBytes() int { return 0 }
func (f *plainFile) Flush() error     { return f.writeHeader(&f.out) }
func (f *plainFile) Close() error     { return f.writeEnd(&f.out) }

func (f *plainFile) Write(rows Encoded) (int, error) {
	room := f.limit - f.out.Size - int64(len(f.header)) + int64(f.droppedBytes())
	return f.writeRows(&f.out, rows, rows.Within(room))
}

// droppedBytes is how many bytes are left out at the start of the next row: the comma, if it is an array's first row.
func (f *plainFile) droppedBytes() int {
	if f.isArray && f.rows == 0 {
		return len(",")
	}
	return 0
}

// writeEnd writes all that the file still lacks after its last row.
func (f *plainFile) writeEnd(w io.Writer) error {
	if err := f.writeHeader(w); err != nil || !f.isArray {
		return err
	}
	end := arrayEnd
	if f.rows == 0 {
		end = emptyArrayEnd
	}
	_, err := io.WriteString(w, end)
	return err
}

func (f *plainFile) writeHeader(w io.Writer) error {
	if len(f.header) == 0 {
		return nil
	}
	_, err := w.Write(f.header)
	f.header = nil
	return err
}

// writeRows writes the first count rows, and returns how many it wrote. A file's first row is written even if count is zero.
func (f *plainFile) writeRows(w io.Writer, rows Encoded, count int) (int, error) {
	if f.rows == 0 {
		count = max(count, 1)
	}
	if err := f.writeHeader(w); err != nil {
		return 0, err
	}
	_, err := w.Write(rows.Slice(0, count).Bytes()[f.droppedBytes():])
	f.rows += count
	return count, err
}
