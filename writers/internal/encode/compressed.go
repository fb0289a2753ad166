package encode

import (
	"bytes"
	"io"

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

type compressor interface {
	io.WriteCloser
	Flush() error
	Reset(w io.Writer)
}

// resetCompressor starts a new stream that writes to w. It reuses c, or makes a compressor if c is nil.
func resetCompressor(c compressor, compression Compression, w io.Writer) compressor {
	if c == nil {
		c = newCompressor(compression)
	}
	c.Reset(w)
	return c
}

func newCompressor(compression Compression) compressor {
	if compression == Gzip {
		return gzip.NewWriter(nil)
	}
	c, _ := zstd.NewWriter(nil, zstd.WithZeroFrames(true)) // Only a wrong option fails.
	return c
}

// maxFramingBytes bounds the bytes that gzip and zstd add to a flush and to the two ends of a stream.
// Beyond that, they add less than a byte in 256 to data that does not shrink.
const maxFramingBytes = 64

// compressedFile keeps a compressed file within its limit, without ever taking bytes back.
// It writes only what would fit even if it did not shrink at all, flushes to learn how much room is really left,
// and repeats. The file is one or more members: whole gzip or zstd streams, which readers join.
type compressedFile struct {
	plainFile
	lines          *Lines
	member         compressor // nil between two members
	flushedSize    int64      // the file's size at the last flush
	unflushedBytes int64      // the bytes given to the compressor since then
}

func (f *compressedFile) openMember() {
	f.lines.mainCompressor = resetCompressor(f.lines.mainCompressor, f.lines.Compression, &f.out)
	f.member = f.lines.mainCompressor
}

// sureToFit counts the leading rows that fit even if nothing shrinks.
func (f *compressedFile) sureToFit(rows Encoded) int {
	room := f.limit - f.flushedSize - maxFramingBytes
	return rows.Within(room - room/256 - f.unflushedBytes - int64(len(f.header)))
}

func (f *compressedFile) Write(rows Encoded) (int, error) {
	count := f.sureToFit(rows)
	if count == 0 && f.unflushedBytes > 0 {
		if err := f.Flush(); err != nil {
			return 0, err
		}
		// The file counts as full a little early, since ever smaller flushes would add more framing than rows.
		if f.flushedSize > f.limit-f.limit/32 {
			return 0, nil
		}
		count = f.sureToFit(rows)
	}
	// The first row of a file is written even if it does not fit.
	if count == 0 && f.rows > 0 {
		return f.writeAlone(rows.Slice(0, 1).Bytes())
	}
	if f.member == nil {
		f.openMember()
	}
	f.unflushedBytes += int64(len(f.header) + len(rows.Slice(0, max(count, 1)).Bytes()))
	return f.writeRows(f.member, rows, count)
}

// writeAlone handles a row that is longer than the room left, but may shrink to fit.
// It compresses the row as a member of its own, and writes that if it fits.
func (f *compressedFile) writeAlone(row []byte) (int, error) {
	// The trial is not worth its cost in a file that is nearly full.
	if f.flushedSize > f.limit-f.limit/8 {
		return 0, nil
	}
	var member bytes.Buffer
	f.lines.trialCompressor = resetCompressor(f.lines.trialCompressor, f.lines.Compression, &member)
	if _, err := f.lines.trialCompressor.Write(row); err != nil {
		return 0, err
	}
	if err := f.lines.trialCompressor.Close(); err != nil {
		return 0, err
	}
	if f.flushedSize+int64(member.Len())+maxFramingBytes > f.limit {
		return 0, nil
	}
	if err := f.closeMember(); err != nil {
		return 0, err
	}
	_, err := f.out.Write(member.Bytes())
	f.rows++
	f.flushedSize = f.out.Size
	return 1, err
}

func (f *compressedFile) Flush() error {
	if f.member == nil {
		return nil
	}
	if err := f.writeHeader(f.member); err != nil {
		return err
	}
	err := f.member.Flush()
	f.flushedSize = f.out.Size
	f.unflushedBytes = 0
	return err
}

func (f *compressedFile) Close() error {
	if f.isArray {
		if f.member == nil {
			f.openMember()
		}
		if err := f.writeEnd(f.member); err != nil {
			_ = f.closeMember() // This ends the compressor's goroutines.
			return err
		}
	}
	return f.closeMember()
}

func (f *compressedFile) closeMember() error {
	if f.member == nil {
		return nil
	}
	member := f.member
	f.member = nil
	if err := f.writeHeader(member); err != nil {
		return err
	}
	return member.Close()
}
