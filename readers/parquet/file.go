package parquet

import (
	"encoding/binary"
	"errors"
	"io"
	"strings"
	"sync/atomic"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/internal/arrowschema"
	"tsthin/internal/fault"
	"tsthin/internal/parquetmeta"
	"tsthin/internal/parquetrow"
	"tsthin/internal/table"
	"tsthin/readers/internal/format"
	"tsthin/readers/internal/source"
)

// Opener opens files in two steps: Inspect and then Admit. Files with equal schemas share one schema value.
type Opener struct {
	schemas    []*schema
	chunkCount atomic.Int64 // how many column chunks the footers so far describe
}

// maxRetainedChunks limits how many column chunks the footers in memory may describe. Each takes a few hundred bytes. The
// first footer is retained whatever its size.
const maxRetainedChunks = 8 << 10

// File is one Parquet input. It holds no open file descriptor.
// Only Supply and Unite change a File, so they must not be called while it is being read.
type File struct {
	source    *source.Source
	schema    *schema
	rows      int64
	rowGroups []storedGroup // nil if they were dropped to save memory; withRowGroups then reads them again
	meta      *parquetmeta.Input

	endsInLabel bool               // each record ends in its row's label in a pandas index
	labels      *parquetmeta.Range // the file's RangeIndex, which gives those labels; nil if they are null
}

// Inspect reads the footer. It may be called concurrently. The file has to pass Admit before any other use.
func (o *Opener) Inspect(src *source.Source) (*File, error) {
	footer, root, err := footerOf(src)
	if err != nil {
		return nil, err
	}
	file := &File{source: src, rowGroups: footer.RowGroups}
	// The footer has a total too, but that can wrongly be zero.
	for i := range file.rowGroups {
		file.rows += file.rowGroups[i].NumRows
	}
	file.meta = parquetmeta.NewInput(src.Name, root, cloneItems(footer.KeyValueMetadata), file.rows)
	file.meta.Dictionaries = file.visitDictionaries
	if err := file.checkRowGroups(); err != nil {
		return nil, err
	}
	chunkCount := int64(len(file.rowGroups) * len(root.Leaves()))
	total := o.chunkCount.Add(chunkCount)
	isFirstFooter := total == chunkCount
	if total > maxRetainedChunks && !isFirstFooter {
		file.rowGroups = nil
	}
	return file, nil
}

// cloneItems copies a footer's keys and values. The originals point into the footer's bytes, and would keep all those alive.
func cloneItems(stored []storedItem) arrowschema.Metadata {
	var items arrowschema.Metadata
	for _, item := range stored {
		items = append(items, pq.KeyValue{Key: strings.Clone(item.Key), Value: strings.Clone(item.Value)})
	}
	return items
}

// footerOf reads a file's footer, and returns it with the root of its schema.
func footerOf(src *source.Source) (*fileFooter, *parquetrow.Node, error) {
	stream, err := src.OpenAt()
	if err != nil {
		return nil, nil, err
	}
	defer stream.Close()
	var footer fileFooter
	var root *parquetrow.Node
	err = catchPanic(func() error {
		err := readFooter(stream.At, &footer)
		if err != nil {
			return err
		}
		root, err = parquetrow.Tree(footer.Schema)
		return err
	})
	if errors.Is(err, errEncrypted) || footer.Encryption.Valid {
		return nil, nil, src.Encrypted()
	}
	if err != nil {
		return nil, nil, explain(err, src.Name+" is not a whole Parquet file")
	}
	return &footer, root, nil
}

// Admit gives a file its schema. Files must come one at a time, in input order.
func (o *Opener) Admit(file *File) error {
	file.schema = o.schemaOf(file.meta)
	if len(file.schema.columns) > table.MaxColumns {
		return fault.Data(file.source.Name + ": " + format.TooManyColumns)
	}
	return nil
}

func (f *File) checkRowGroups() error {
	leaves := len(f.meta.Root.Leaves())
	for _, group := range f.rowGroups {
		if len(group.Columns) != leaves || group.NumRows < 0 {
			return fault.Data(f.source.Name + " is damaged: a row group does not match the schema")
		}
	}
	return nil
}

// withRowGroups returns a File whose rowGroups are set. That is f itself, or else a copy for which the footer is read again.
func (f *File) withRowGroups() (*File, error) {
	if f.rowGroups != nil {
		return f, nil
	}
	footer, _, err := footerOf(f.source)
	if err != nil {
		return nil, err
	}
	reloaded := *f
	reloaded.rowGroups = footer.RowGroups
	return &reloaded, reloaded.checkRowGroups()
}

// schemaOf returns the schema of an earlier file if that is equal to this file's, and otherwise makes a new one.
func (o *Opener) schemaOf(meta *parquetmeta.Input) *schema {
	for _, known := range o.schemas {
		if meta.Share(known.firstFile) {
			return known
		}
	}
	added := newSchema(meta)
	o.schemas = append(o.schemas, added)
	return added
}

// Schema implements format.File.
func (f *File) Schema() format.FileSchema { return f.schema }

// Rows counts the rows of all row groups.
func (f *File) Rows() int64 { return f.rows }

// rowGroup is a row group with its place among the rows of the file.
type rowGroup struct {
	*storedGroup
	firstRow, endRow int64
}

// nonEmptyRowGroups returns a new slice of the row groups that have rows. The File must come from withRowGroups.
func (f *File) nonEmptyRowGroups() []rowGroup {
	var groups []rowGroup
	var row int64
	for i := range f.rowGroups {
		group := &f.rowGroups[i]
		if group.NumRows > 0 {
			groups = append(groups, rowGroup{storedGroup: group, firstRow: row, endRow: row + group.NumRows})
		}
		row += group.NumRows
	}
	return groups
}

// A file starts with the magic bytes. It ends in the footer and a tail: the footer's size, and the magic bytes again.
const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
	tailSize       = 8
)

func readFooter(file *io.SectionReader, footer *fileFooter) error {
	tailStart := file.Size() - tailSize
	maxFooterSize := tailStart - int64(len(magic))
	if maxFooterSize < 0 {
		return errors.New("it is too short")
	}
	var tail [tailSize]byte
	if err := readAt(file, tail[:], tailStart); err != nil {
		return err
	}
	size := int64(binary.LittleEndian.Uint32(tail[:]))
	switch ending := string(tail[4:]); {
	case ending == encryptedMagic:
		return errEncrypted
	case ending != magic || size > maxFooterSize:
		return errors.New("its footer is missing, so it was probably cut short")
	}
	data := make([]byte, size)
	if err := readAt(file, data, tailStart-size); err != nil {
		return err
	}
	_, err := decodeThrift(data, footer)
	return err
}

// decodeThrift decodes the start of data, and returns how many bytes that took.
func decodeThrift[T fileFooter | pq.PageHeader](data []byte, into *T) (int, error) {
	reader := new(thrift.CompactProtocol).NewReaderFromBytes(data)
	err := thrift.NewDecoder(reader).Decode(into)
	return reader.BytesRead(), err
}

// readAt fills data. A range outside the file means that the file is damaged. Any other failure is an ioError.
func readAt(file *io.SectionReader, data []byte, offset int64) error {
	if offset < 0 || offset+int64(len(data)) > file.Size() {
		return errors.New("it points past the end of the file")
	}
	n, err := file.ReadAt(data, offset)
	if n < len(data) {
		return ioError{error: err}
	}
	return nil
}
