package parquet

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"sync"
	"sync/atomic"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/writers/internal/encode"
)

const (
	magic = "PAR1"
	// groupSize is the most bytes of records in a row group. It is the same under every budget, so that the file is too.
	groupSize = 12 << 20
)

type file struct {
	*Format
	out     encode.Counter
	limit   int64
	groups  []pq.RowGroup
	rows    int64
	moved   bool  // some row that was written is not where the sole input's range has it
	closing int64 // the size of the footer as it stands, and of what follows it
}

// NewFile implements encode.Format.
func (f *Format) NewFile(w io.Writer, limit int64) encode.File {
	return &file{Format: f, out: encode.Counter{Writer: w}, limit: limit}
}

func (f *file) Flush() error { return nil }

func (f *file) room() int64 {
	if f.limit == 0 {
		return math.MaxInt64
	}
	return f.limit - max(f.out.Size, int64(len(magic))) - f.closing
}

// Appetite aims a little short of the limit, as a row group that proves too large has to be encoded again.
func (f *file) Appetite() int { return int(min(groupSize, max(0.95*float64(f.room())/f.ratio, 0))) }

func (f *file) Write(rows encode.Encoded) (int, error) {
	if f.rows > 0 && f.room() < f.limit/10 {
		return 0, nil
	}
	for count := max(rows.Within(int64(f.Appetite())), 1); ; {
		f.takeGroup(rows.Slice(0, count))
		moved := f.moved || f.labels.areMoved(f.rows)
		group, err := f.encodeGroup(count, f.writtenChunks(moved))
		if err != nil {
			return 0, err
		}
		size, closing := group.TotalCompressedSize, int64(0)
		if f.limit > 0 {
			footer, err := f.encodeFooter(append(f.groups, group), moved)
			if err != nil {
				return 0, err
			}
			closing = int64(len(footer))
		}
		raw, room := float64(len(rows.Slice(0, count).Bytes())), f.room()+f.closing-closing
		switch f.ratio = float64(size) / max(raw, 1); {
		case size <= room || count == 1 && f.rows == 0:
			f.closing = closing
			f.moved = moved
			return count, f.writeGroup(group)
		case count == 1:
			return 0, nil
		}
		count = min(max(rows.Within(int64(0.9*raw*float64(room)/float64(size))), 1), count-1)
	}
}

func (f *file) takeGroup(rows encode.Encoded) {
	for _, c := range f.chunks {
		c.reset()
	}
	for records, left := rows.Bytes(), rows.Len(); left > 0; left-- {
		for _, c := range f.chunks {
			records = c.take(records)
		}
	}
}

func (f *file) encodeGroup(rows int, chunks []*chunkWriter) (pq.RowGroup, error) {
	var working sync.WaitGroup
	var next atomic.Int64
	failures := make([]error, len(chunks))
	if f.scratches == nil {
		f.scratches = make([]scratch, max(1, min(f.Threads, len(f.chunks), 8)))
	}
	for worker := range f.scratches {
		working.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(chunks)); i = next.Add(1) - 1 {
				failures[i] = chunks[i].encode(&f.scratches[worker], f.limit)
			}
		})
	}
	working.Wait()
	group := pq.RowGroup{NumRows: int64(rows), FileOffset: max(f.out.Size, int64(len(magic))), Ordinal: int16(len(f.groups))}
	for _, c := range chunks {
		addChunk(&group, c.meta, group.FileOffset+group.TotalCompressedSize)
	}
	return group, errors.Join(failures...)
}

func addChunk(group *pq.RowGroup, meta pq.ColumnMetaData, start int64) {
	if meta.DataPageOffset > 0 {
		meta.DictionaryPageOffset = start
	}
	meta.DataPageOffset += start
	group.Columns = append(group.Columns, pq.ColumnChunk{MetaData: meta})
	group.TotalByteSize += meta.TotalUncompressedSize
	group.TotalCompressedSize += meta.TotalCompressedSize
}

func (f *file) write(data []byte) error {
	if f.out.Size == 0 {
		if _, err := io.WriteString(&f.out, magic); err != nil {
			return err
		}
	}
	_, err := f.out.Write(data)
	return err
}

func (f *file) writeGroup(group pq.RowGroup) error {
	f.groups, f.rows = append(f.groups, group), f.rows+group.NumRows
	for _, c := range f.chunks[:len(group.Columns)] {
		if err := f.write(c.encoded); err != nil {
			return err
		}
	}
	return nil
}

func (f *file) encodeFooter(groups []pq.RowGroup, moved bool) ([]byte, error) {
	footer := f.footer
	footer.RowGroups = append([]pq.RowGroup{}, groups...)
	for _, group := range groups {
		footer.NumRows += group.NumRows
	}
	f.describe(&footer, moved)
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), &footer)
	return append(binary.LittleEndian.AppendUint32(encoded, uint32(len(encoded))), magic...), err
}

func (f *file) Close() error {
	if err := f.completeLabels(); err != nil {
		return err
	}
	footer, err := f.encodeFooter(f.groups, f.moved)
	if err != nil {
		return err
	}
	return f.write(footer)
}
