package encode

import (
	"bytes"
	"io"
	"math"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// Compression is a value of --compress.
type Compression string

// The compressions. Snappy is for Parquet only.
const (
	None   Compression = "none"
	Gzip   Compression = "gzip"
	Zstd   Compression = "zstd"
	Snappy Compression = "snappy"
)

// Lines makes the files of a format that is a header and then a line per row.
type Lines struct {
	Header      []byte
	Compression Compression

	stream, trial compressor // kept from file to file, as they are costly to make
}

type compressor interface {
	io.WriteCloser
	Flush() error
	Reset(w io.Writer)
}

func (l *Lines) reset(c *compressor, w io.Writer) compressor {
	switch {
	case *c != nil:
	case l.Compression == Gzip:
		*c = gzip.NewWriter(nil)
	default:
		*c, _ = zstd.NewWriter(nil, zstd.WithZeroFrames(true)) // Only a wrong option fails.
	}
	(*c).Reset(w)
	return *c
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
	f := &packedFile{plainFile: plain, lines: l}
	f.stream = l.reset(&l.stream, &f.out)
	return f
}

type plainFile struct {
	out    Counter
	header []byte // until it is written
	limit  int64
	rows   int
}

func (f *plainFile) Appetite() int { return 0 }
func (f *plainFile) Flush() error  { return f.writeHeader(&f.out) }
func (f *plainFile) Close() error  { return f.writeHeader(&f.out) }

func (f *plainFile) writeHeader(w io.Writer) (err error) {
	if len(f.header) > 0 {
		_, err = w.Write(f.header)
		f.header = nil
	}
	return err
}

func (f *plainFile) Write(rows Encoded) (int, error) {
	return f.write(&f.out, rows, rows.Within(f.limit-f.out.Size-int64(len(f.header))))
}

func (f *plainFile) write(w io.Writer, rows Encoded, fitting int) (int, error) {
	if f.rows == 0 {
		fitting = max(fitting, 1)
	}
	if err := f.writeHeader(w); err != nil {
		return 0, err
	}
	f.rows += fitting
	_, err := w.Write(rows.Slice(0, fitting).Bytes())
	return fitting, err
}

// packedFile never has to take anything back. It writes only what would fit even if it
// did not shrink at all, flushes to learn how much room is really left, and repeats.
type packedFile struct {
	plainFile
	lines   *Lines
	stream  compressor // nil between two members
	flushed int64      // the file's size at the last flush
	pending int64      // bytes given to the stream since
}

// framing bounds what gzip and zstd add to a flush and to the two ends of a stream.
// Beyond that, they add less than a byte in 256 to data that does not shrink.
const framing = 64

func (f *packedFile) fitting(rows Encoded) int {
	room := f.limit - f.flushed - framing
	return rows.Within(room - room/256 - f.pending - int64(len(f.header)))
}

func (f *packedFile) Write(rows Encoded) (int, error) {
	fitting := f.fitting(rows)
	if fitting == 0 && f.pending > 0 {
		if err := f.Flush(); err != nil {
			return 0, err
		}
		// Ever smaller flushes would add more framing than rows.
		if f.flushed > f.limit-f.limit/32 {
			return 0, nil
		}
		fitting = f.fitting(rows)
	}
	if fitting == 0 && f.rows > 0 {
		return f.writeAlone(rows.Slice(0, 1).Bytes())
	}
	if f.stream == nil {
		f.stream = f.lines.reset(&f.lines.stream, &f.out)
	}
	f.pending += int64(len(f.header) + len(rows.Slice(0, max(fitting, 1)).Bytes()))
	return f.write(f.stream, rows, fitting)
}

// writeAlone tries a row that is longer than the room left, but may shrink to fit, as a member of its own.
func (f *packedFile) writeAlone(row []byte) (int, error) {
	if f.flushed > f.limit-f.limit/8 {
		return 0, nil
	}
	var member bytes.Buffer
	trial := f.lines.reset(&f.lines.trial, &member)
	if _, err := trial.Write(row); err != nil {
		return 0, err
	}
	if err := trial.Close(); err != nil || f.flushed+int64(member.Len())+framing > f.limit {
		return 0, err
	}
	if err := f.Close(); err != nil {
		return 0, err
	}
	_, err := f.out.Write(member.Bytes())
	f.rows, f.flushed = f.rows+1, f.out.Size
	return 1, err
}

func (f *packedFile) Flush() error {
	if f.stream == nil {
		return nil
	}
	if err := f.writeHeader(f.stream); err != nil {
		return err
	}
	err := f.stream.Flush()
	f.flushed, f.pending = f.out.Size, 0
	return err
}

func (f *packedFile) Close() error {
	if f.stream == nil {
		return nil
	}
	stream := f.stream
	f.stream = nil
	if err := f.writeHeader(stream); err != nil {
		return err
	}
	return stream.Close()
}
