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

	// These are kept from file to file, as they are costly to make.
	stream compressor
	trial  compressor // for finding out whether a long row fits
}

// NewFile implements Format.
func (l *Lines) NewFile(w io.Writer, limit int64) File {
	if limit == 0 {
		limit = math.MaxInt64
	}
	plain := plainFile{out: Counter{Writer: w}, header: l.Header, limit: limit}
	if l.Compression == None {
		return &plain
	}
	f := &compressedFile{plainFile: plain, lines: l}
	f.openMember()
	return f
}

// plainFile is a file of lines without compression.
type plainFile struct {
	out    Counter
	header []byte // nil once it is written
	limit  int64
	rows   int
}

func (f *plainFile) WantedBytes() int { return 0 }
func (f *plainFile) Flush() error     { return f.writeHeader(&f.out) }
func (f *plainFile) Close() error     { return f.writeHeader(&f.out) }

func (f *plainFile) Write(rows Encoded) (int, error) {
	room := f.limit - f.out.Size - int64(len(f.header))
	return f.writeRows(&f.out, rows, rows.Within(room))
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
	f.rows += count
	_, err := w.Write(rows.Slice(0, count).Bytes())
	return count, err
}
