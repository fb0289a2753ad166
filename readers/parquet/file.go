// Package parquet reads Parquet page by page, so that memory does not grow with the row groups.
//
// It walks the pages itself and leaves Thrift, the encodings and the codecs to
// parquet-go, whose page reader misreads wide INT32 deltas, skips some
// checksums, and does not return from a damaged LZ4 page.
package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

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

// Shape is a schema.
type Shape struct {
	first   *parquetmeta.Input // the file that it was made for
	leaves  []leaf
	columns []column
}

type leaf struct {
	parquetrow.Leaf
	parquetrow.Meaning
	stored pq.Type
	name   string
	spare  *sync.Pool // of decoded pages
}

// column is a leaf outside any list, or a whole list or map.
type column struct {
	node, field *parquetrow.Node
	first, end  int // its leaves
}

func (c column) isFlat() bool { return c.node.IsLeaf() && !c.node.IsRepeated() }

func newShape(first *parquetmeta.Input) *Shape {
	s := &Shape{first: first}
	for _, field := range first.Root.Children {
		for _, node := range field.Columns() {
			first := len(s.leaves)
			for _, n := range node.Leaves() {
				s.leaves = append(s.leaves, leaf{n.Leaf(), n.Meaning(), n.Element.Type.V, strings.Join(n.Path, "."), new(sync.Pool)})
			}
			s.columns = append(s.columns, column{node, field, first, len(s.leaves)})
		}
	}
	return s
}

// Columns implements format.Shape.
func (s *Shape) Columns() []table.Column {
	names := make([]string, len(s.columns))
	for i, c := range s.columns {
		names[i] = strings.Join(c.node.Path, ".")
	}
	columns := make([]table.Column, len(names))
	for i, name := range format.UniqueNames(names) {
		c := s.columns[i]
		columns[i] = table.Column{Name: name, Kind: table.TextColumn, Field: c.field}
		if c.isFlat() {
			l := s.leaves[c.first]
			columns[i].Leaf, columns[i].Kind = c.node, l.kind()
			columns[i].Decimals = l.Class == parquetrow.Decimal
			columns[i].Integers = l.Class == parquetrow.Signed || l.Class == parquetrow.Unsigned
		}
	}
	return columns
}

func (l *leaf) kind() table.Kind {
	switch l.Class {
	case parquetrow.Signed, parquetrow.Unsigned, parquetrow.Float, parquetrow.Decimal:
		return table.NumberColumn
	case parquetrow.Date, parquetrow.Timestamp:
		return table.TimeColumn
	case parquetrow.Boolean:
		return table.BoolColumn
	}
	return table.TextColumn
}

// Origin implements format.Shape.
func (s *Shape) Origin() table.Origin {
	return table.Origin{Format: table.Parquet}
}

// Opener lets inputs with the same schema share a shape.
type Opener struct{ shapes []*Shape }

// File is one Parquet input.
type File struct {
	source *source.Source
	shape  *Shape
	groups []pq.RowGroup
	meta   *parquetmeta.Input

	endsInLabel bool               // each record does
	labels      *parquetmeta.Range // nil if those labels are null
}

// Shape implements format.File.
func (f *File) Shape() format.Shape { return f.shape }

// Open reads the footer.
func (o *Opener) Open(src *source.Source) (*File, error) {
	stream, err := src.OpenAt()
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	var footer pq.FileMetaData
	var root *parquetrow.Node
	err = guarded(func() (err error) {
		if err = readFooter(stream.At, &footer); err == nil {
			root, err = parquetrow.Tree(footer.Schema)
		}
		return err
	})
	if err != nil {
		return nil, explain(err, src.Name+" is not a whole Parquet file")
	}
	file := &File{source: src, groups: footer.RowGroups}
	file.meta = parquetmeta.NewInput(src.Name, root, arrowschema.Metadata(footer.KeyValueMetadata), file.Rows())
	file.meta.Dictionaries = file.visitDictionaries
	file.shape = o.shapeOf(file.meta)
	if len(file.shape.columns) > table.MaxColumns {
		return nil, fault.Data(src.Name + ": " + format.TooManyColumns)
	}
	for _, group := range file.groups {
		if len(group.Columns) != len(file.shape.leaves) || group.NumRows < 0 {
			return nil, fault.Data(src.Name + " is damaged: a row group does not match the schema")
		}
	}
	return file, nil
}

func (o *Opener) shapeOf(meta *parquetmeta.Input) *Shape {
	for _, shape := range o.shapes {
		if meta.Share(shape.first) {
			return shape
		}
	}
	shape := newShape(meta)
	o.shapes = append(o.shapes, shape)
	return shape
}

// systemError marks a failure to read, as opposed to a fault in what was read.
type systemError struct{ error }

func readAt(file *io.SectionReader, data []byte, offset int64) error {
	if offset < 0 || offset+int64(len(data)) > file.Size() {
		return errors.New("it points past the end of the file")
	}
	if n, err := file.ReadAt(data, offset); n < len(data) {
		return systemError{err}
	}
	return nil
}

func explain(err error, what string) error {
	if system, ok := errors.AsType[systemError](err); ok {
		return system.error
	}
	return fault.Data(what + ": " + err.Error())
}

// guarded turns the panics that damaged input causes in the decoders into errors.
func guarded(decode func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it cannot be decoded (%v)", cause)
		}
	}()
	return decode()
}

func readFooter(file *io.SectionReader, footer *pq.FileMetaData) error {
	var tail [8]byte
	if file.Size() < 12 {
		return errors.New("it is too short")
	}
	if err := readAt(file, tail[:], file.Size()-8); err != nil {
		return err
	}
	size := int64(binary.LittleEndian.Uint32(tail[:]))
	switch {
	case string(tail[4:]) == "PARE":
		return errors.New("it is encrypted")
	case string(tail[4:]) != "PAR1" || size > file.Size()-12:
		return errors.New("its footer is missing, so it was probably cut short")
	}
	data := make([]byte, size)
	if err := readAt(file, data, file.Size()-8-size); err != nil {
		return err
	}
	_, err := decodeThrift(data, footer)
	return err
}

func decodeThrift[T pq.FileMetaData | pq.PageHeader](data []byte, into *T) (size int, err error) {
	reader := new(thrift.CompactProtocol).NewReaderFromBytes(data)
	err = thrift.NewDecoder(reader).Decode(into)
	return reader.BytesRead(), err
}
