package parquet

import (
	"encoding/binary"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/writers/internal/encode"
)

const (
	magic = "PAR1"
	// unchargedFooter is how many bytes of a footer do not count against the budget.
	unchargedFooter = 8 << 20
)

// file writes encoded row groups, and then the footer. An unlimitedFile or a limitedFile cuts the row groups for it.
type file struct {
	*Format
	out   encode.Counter
	limit int64 // on the size of the whole file; zero is none
	rows  int64 // that were written
	moved bool  // some row that was written is not where the sole input's range has it

	// The footer's entry for each row group is kept in Thrift, which takes a fraction of the room.
	entries     [][]byte
	entriesSize int64
	charged     int64 // to the budget
}

// NewFile implements encode.Format.
func (f *Format) NewFile(w io.Writer, limit int64) encode.File {
	common := file{Format: f, out: encode.Counter{Writer: w}, limit: limit}
	if limit == 0 {
		return &unlimitedFile{file: common}
	}
	return &limitedFile{file: common}
}

// Flush does nothing, as no reader can use a file before it has its footer.
func (f *file) Flush() error { return nil }

// offset is where the next row group starts.
func (f *file) offset() int64 { return max(f.out.Size, int64(len(magic))) }

func marshal[T pq.PageHeader | pq.RowGroup | pq.FileMetaData](value *T) ([]byte, error) {
	return thrift.Marshal(new(thrift.CompactProtocol), value)
}

// describe returns the footer's entry for an encoded group, if it is the next in the file, and the size of its chunks.
func (f *file) describe(g *group) (entry []byte, size int64, err error) {
	described := pq.RowGroup{
		NumRows:    g.rows,
		FileOffset: f.offset(),
		Ordinal:    int16(len(f.entries)),
		Columns:    make([]pq.ColumnChunk, 0, len(g.encoded)),
	}
	for _, c := range g.encoded {
		addChunk(&described, c.meta, described.FileOffset+described.TotalCompressedSize)
	}
	entry, err = marshal(&described)
	return entry, described.TotalCompressedSize, err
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

func (f *file) writeGroup(g *group, entry []byte) error {
	f.entries = append(f.entries, slices.Clone(entry))
	f.entriesSize += int64(len(entry))
	if due := f.entriesSize - unchargedFooter - f.charged; due > 0 {
		if err := f.Budget.Require(due, "the footer of a Parquet file with so many columns and rows"); err != nil {
			return err
		}
		f.charged += due
	}
	f.rows += g.rows
	f.moved = g.moved
	for _, c := range g.encoded {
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

// frameFooter returns what a footer has before and after the entries of its row groups.
func (f *file) frameFooter(groups int, rows int64, moved bool) (head, tail []byte, err error) {
	footer := f.footer
	footer.RowGroups = []pq.RowGroup{}
	footer.NumRows = rows
	f.addMetadata(&footer, moved)
	whole, err := marshal(&footer)
	if err != nil {
		return nil, nil, err
	}
	// A footer with no later field ends in the header of the empty list and a stop, which take a byte each.
	leading := pq.FileMetaData{Version: footer.Version, Schema: footer.Schema, NumRows: rows, RowGroups: footer.RowGroups}
	start, err := marshal(&leading)
	if err != nil {
		return nil, nil, err
	}
	listAt := len(start) - 2
	return appendListHeader(start[:listAt], groups), whole[listAt+1:], nil
}

// appendListHeader starts a list of structs in Thrift's compact protocol.
func appendListHeader(dst []byte, length int) []byte {
	const structType, longList = 12, 15
	if length < longList {
		return append(dst, byte(length<<4|structType))
	}
	return binary.AppendUvarint(append(dst, longList<<4|structType), uint64(length))
}

// trailerSize is that of the footer's length and the magic bytes, which end a file.
const trailerSize = 4 + len(magic)

// Close writes the footer.
func (f *file) Close() error {
	defer f.releaseFooter()
	if err := f.completeLabels(); err != nil {
		return err
	}
	head, tail, err := f.frameFooter(len(f.entries), f.rows, f.moved)
	if err != nil {
		return err
	}
	size := 0
	for _, part := range slices.Concat([][]byte{head}, f.entries, [][]byte{tail}) {
		if err := f.write(part); err != nil {
			return err
		}
		size += len(part)
	}
	return f.write(append(binary.LittleEndian.AppendUint32(nil, uint32(size)), magic...))
}

func (f *file) releaseFooter() {
	f.Budget.Release(f.charged)
	f.charged = 0
}
