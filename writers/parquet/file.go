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
	// noLimit stands for the size limit of a file that has none.
	noLimit = 0
	// unchargedFooterBytes is how many bytes of a footer do not count against the budget.
	unchargedFooterBytes = 8 << 20
)

// file writes encoded row groups, and then the footer. An unlimitedFile or a limitedFile cuts the row groups for it.
type file struct {
	*Format
	out   encode.Counter
	limit int64 // on the size of the whole file, or noLimit
	rows  int64 // how many have been written
	moved bool  // the rows written so far are not simply the first rows of a sole input; see labels

	// entries has the footer's entry for each row group. They are kept encoded as Thrift, which is far smaller than the structs.
	entries     [][]byte
	entriesSize int64
	charged     int64 // the bytes of entries that are charged to the budget
}

// NewFile implements encode.Format.
func (f *Format) NewFile(w io.Writer, limit int64) encode.File {
	common := file{Format: f, out: encode.Counter{Writer: w}, limit: limit}
	if limit == noLimit {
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

// footerEntry returns the footer's entry for an encoded group, and the total size of the group's chunks.
// The offsets in the entry assume that the group is written next.
func (f *file) footerEntry(g *group) (entry []byte, size int64, err error) {
	described := pq.RowGroup{
		NumRows:    g.rows,
		FileOffset: f.offset(),
		Ordinal:    int16(len(f.entries)),
		Columns:    make([]pq.ColumnChunk, 0, len(g.encoded)),
	}
	for _, c := range g.encoded {
		listChunk(&described, c.meta, described.FileOffset+described.TotalCompressedSize)
	}
	entry, err = marshal(&described)
	return entry, described.TotalCompressedSize, err
}

// listChunk adds a chunk to a row group's entry in the footer. The chunk starts at the given offset of the file.
func listChunk(group *pq.RowGroup, meta pq.ColumnMetaData, start int64) {
	hasDictionary := meta.DataPageOffset > 0
	if hasDictionary {
		meta.DictionaryPageOffset = start
	}
	meta.DataPageOffset += start
	group.Columns = append(group.Columns, pq.ColumnChunk{MetaData: meta})
	group.TotalByteSize += meta.TotalUncompressedSize
	group.TotalCompressedSize += meta.TotalCompressedSize
}

// writeGroup writes the chunks of an encoded group, and keeps the group's entry for the footer.
func (f *file) writeGroup(g *group, entry []byte) error {
	f.entries = append(f.entries, slices.Clone(entry))
	f.entriesSize += int64(len(entry))
	if due := f.entriesSize - unchargedFooterBytes - f.charged; due > 0 {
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

// write writes data, preceded by the magic bytes if the file is still empty.
func (f *file) write(data []byte) error {
	if f.out.Size == 0 {
		if _, err := io.WriteString(&f.out, magic); err != nil {
			return err
		}
	}
	_, err := f.out.Write(data)
	return err
}

// footerHeadAndTail returns the encoded bytes of a footer before and after the entries of its row groups.
// It encodes the footer with an empty list of row groups, cuts it at that list, and puts in a list header for the real count.
func (f *file) footerHeadAndTail(groups int, rows int64, moved bool) (head, tail []byte, err error) {
	footer := f.footer
	footer.RowGroups = []pq.RowGroup{}
	footer.NumRows = rows
	f.addMetadata(&footer, moved)
	whole, err := marshal(&footer)
	if err != nil {
		return nil, nil, err
	}
	// To find the list, the footer is encoded again without the fields after the list.
	// That encoding ends in the header of the empty list and a stop marker, which take a byte each.
	leading := pq.FileMetaData{Version: footer.Version, Schema: footer.Schema, NumRows: rows, RowGroups: footer.RowGroups}
	encodedLeading, err := marshal(&leading)
	if err != nil {
		return nil, nil, err
	}
	listOffset := len(encodedLeading) - 2
	return appendListHeader(encodedLeading[:listOffset], groups), whole[listOffset+1:], nil
}

// appendListHeader starts a list of structs in Thrift's compact protocol.
func appendListHeader(dst []byte, length int) []byte {
	const structType, longList = 12, 15
	if length < longList {
		return append(dst, byte(length<<4|structType))
	}
	return binary.AppendUvarint(append(dst, longList<<4|structType), uint64(length))
}

// trailerSize is the size of what follows the footer: the footer's length and the magic bytes.
const trailerSize = 4 + len(magic)

// Close writes the footer.
func (f *file) Close() error {
	defer f.releaseFooter()
	if err := f.completeLabels(); err != nil {
		return err
	}
	head, tail, err := f.footerHeadAndTail(len(f.entries), f.rows, f.moved)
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
