package parquet

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/writers/internal/encode"
)

const (
	magic = "PAR1"
	// groupSize is the most bytes of records in a row group. It is the same under every budget, so that the file is too.
	groupSize  = 12 << 20
	maxWorkers = 8
)

// file is one output file. Each call of Write adds a row group.
type file struct {
	*Format
	out        encode.Counter
	limit      int64 // on the size of the whole file; zero is none
	groups     []pq.RowGroup
	rows       int64
	moved      bool  // some row that was written is not where the sole input's range has it
	footerSize int64 // if the file ended here; it is kept only under a limit
}

// draft is a row group that lies encoded in the chunk writers, with what the file's state would be after it.
type draft struct {
	group      pq.RowGroup
	moved      bool
	footerSize int64
}

// NewFile implements encode.Format.
func (f *Format) NewFile(w io.Writer, limit int64) encode.File {
	return &file{Format: f, out: encode.Counter{Writer: w}, limit: limit}
}

// Flush does nothing, as no reader can use a file before it has its footer.
func (f *file) Flush() error { return nil }

// offset is where the next row group starts.
func (f *file) offset() int64 { return max(f.out.Size, int64(len(magic))) }

// room is the bytes that are left for row groups, before a footer of the given size.
func (f *file) room(footerSize int64) int64 {
	if f.limit == 0 {
		return math.MaxInt64
	}
	return f.limit - f.offset() - footerSize
}

// Appetite aims a little short of the limit, as a row group that proves too large has to be encoded again.
func (f *file) Appetite() int {
	fitting := 0.95 * float64(f.room(f.footerSize)) / f.ratio
	return int(min(groupSize, max(fitting, 0)))
}

func (f *file) Write(rows encode.Encoded) (int, error) {
	// The last tenth of a file is not worth a small row group.
	if f.rows > 0 && f.room(f.footerSize) < f.limit/10 {
		return 0, nil
	}
	count := max(rows.Within(int64(f.Appetite())), 1)
	for {
		taken := rows.Slice(0, count)
		d, err := f.draftGroup(taken)
		if err != nil {
			return 0, err
		}
		size := d.group.TotalCompressedSize
		room := f.room(d.footerSize)
		recordBytes := float64(len(taken.Bytes()))
		f.ratio = float64(size) / max(recordBytes, 1)
		isOnlyRow := count == 1 && f.rows == 0
		if size <= room || isOnlyRow {
			return count, f.writeGroup(d)
		}
		if count == 1 {
			return 0, nil
		}
		// The next try aims a tenth short of what this one suggests would fit.
		fitting := rows.Within(int64(0.9 * recordBytes * float64(room) / float64(size)))
		count = min(max(fitting, 1), count-1)
	}
}

func (f *file) draftGroup(rows encode.Encoded) (draft, error) {
	f.fillChunks(rows)
	d := draft{moved: f.moved || f.labels.areMoved(f.rows)}
	chunks := f.writtenChunks(d.moved)
	if err := f.encodeChunks(chunks); err != nil {
		return draft{}, err
	}
	d.group = pq.RowGroup{NumRows: int64(rows.Len()), FileOffset: f.offset(), Ordinal: int16(len(f.groups))}
	for _, c := range chunks {
		addChunk(&d.group, c.meta, d.group.FileOffset+d.group.TotalCompressedSize)
	}
	if f.limit == 0 {
		return d, nil
	}
	footer, err := f.encodeFooter(append(slices.Clip(f.groups), d.group), d.moved)
	d.footerSize = int64(len(footer))
	return d, err
}

// fillChunks takes records apart into columns.
func (f *file) fillChunks(rows encode.Encoded) {
	for _, c := range f.chunks {
		c.reset()
	}
	records := rows.Bytes()
	for range rows.Len() {
		for _, c := range f.chunks {
			records = c.take(records)
		}
	}
}

// encodeChunks shares the chunks out among several goroutines.
func (f *file) encodeChunks(chunks []*chunkWriter) error {
	if f.scratches == nil {
		f.scratches = make([]scratch, max(1, min(f.Threads, len(f.chunks), maxWorkers)))
	}
	var workers sync.WaitGroup
	var claimed atomic.Int64
	failures := make([]error, len(chunks))
	for worker := range f.scratches {
		workers.Go(func() {
			for {
				i := int(claimed.Add(1)) - 1
				if i >= len(chunks) {
					return
				}
				failures[i] = chunks[i].encode(&f.scratches[worker], f.limit)
			}
		})
	}
	workers.Wait()
	return errors.Join(failures...)
}

// addChunk lists a chunk that starts at the given offset of the file.
func addChunk(group *pq.RowGroup, meta pq.ColumnMetaData, start int64) {
	hasDictionary := meta.DataPageOffset > 0
	if hasDictionary {
		meta.DictionaryPageOffset = start
	}
	meta.DataPageOffset += start
	group.Columns = append(group.Columns, pq.ColumnChunk{MetaData: meta})
	group.TotalByteSize += meta.TotalUncompressedSize
	group.TotalCompressedSize += meta.TotalCompressedSize
}

func (f *file) writeGroup(d draft) error {
	f.groups = append(f.groups, d.group)
	f.rows += d.group.NumRows
	f.moved = d.moved
	f.footerSize = d.footerSize
	for _, c := range f.writtenChunks(d.moved) {
		if err := f.write(c.encoded); err != nil {
			return err
		}
	}
	return nil
}

// write puts the magic bytes before the first data.
func (f *file) write(data []byte) error {
	if f.out.Size == 0 {
		if _, err := io.WriteString(&f.out, magic); err != nil {
			return err
		}
	}
	_, err := f.out.Write(data)
	return err
}

// encodeFooter returns all that follows the last row group.
func (f *file) encodeFooter(groups []pq.RowGroup, moved bool) ([]byte, error) {
	footer := f.footer
	footer.RowGroups = append([]pq.RowGroup{}, groups...) // The list is required, so it must not be nil.
	for _, group := range groups {
		footer.NumRows += group.NumRows
	}
	f.addMetadata(&footer, moved)
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), &footer)
	if err != nil {
		return nil, err
	}
	encoded = binary.LittleEndian.AppendUint32(encoded, uint32(len(encoded)))
	return append(encoded, magic...), nil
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
