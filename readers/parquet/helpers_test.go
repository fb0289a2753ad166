package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	library "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/internal/fault"
	"tsthin/internal/parquetrow"
	"tsthin/internal/store/disk"
	"tsthin/internal/table"
	"tsthin/readers/internal/format"
	"tsthin/readers/internal/source"
)

// null stands for a null among the texts of cells.
const null = "(null)"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// written returns the file that the library makes of some rows.
func written[T any](rows []T, options ...library.WriterOption) []byte {
	var file bytes.Buffer
	if err := library.Write(&file, rows, options...); err != nil {
		panic(err)
	}
	return file.Bytes()
}

// handPage is an uncompressed page, for the files that the library does not write.
type handPage struct {
	header pq.PageHeader
	body   []byte
}

// dataPage makes a version 1 page. Its sections are the levels, if it has any, and the values.
func dataPage(entries int, encoding pq.Encoding, sections ...[]byte) handPage {
	header := pq.DataPageHeader{
		NumValues:               int32(entries),
		Encoding:                encoding,
		DefinitionLevelEncoding: pq.RLE,
		RepetitionLevelEncoding: pq.RLE,
	}
	return handPage{header: pq.PageHeader{Type: pq.DataPage, DataPageHeader: thrift.New(header)}, body: slices.Concat(sections...)}
}

func dictionaryPage(values ...int64) handPage {
	header := thrift.New(pq.DictionaryPageHeader{NumValues: int32(len(values))})
	return handPage{header: pq.PageHeader{Type: pq.DictionaryPage, DictionaryPageHeader: header}, body: plainInts(values...)}
}

func plainInts(values ...int64) []byte { return must(binary.Append(nil, binary.LittleEndian, values)) }

func indexRuns(indexes ...int32) []byte {
	return must(new(rle.DictionaryEncoding).EncodeInt32(nil, indexes))
}

// levelRuns encodes levels of one bit, as a version 1 page has them.
func levelRuns(levels ...byte) []byte {
	runs := must((&rle.Encoding{BitWidth: 1}).EncodeLevels(nil, levels))
	return parquetrow.AppendByteArray(nil, runs)
}

func leafOf(physical pq.Type, repetition pq.FieldRepetitionType) pq.SchemaElement {
	return pq.SchemaElement{Name: "v", Type: thrift.New(physical), RepetitionType: thrift.New(repetition)}
}

// handMade returns a file of one leaf and one row group.
func handMade(leaf pq.SchemaElement, rows int64, pages ...handPage) []byte {
	protocol := new(thrift.CompactProtocol)
	file := []byte(magic)
	meta := pq.ColumnMetaData{
		Type:           leaf.Type.V,
		Encoding:       []pq.Encoding{pq.Plain},
		PathInSchema:   []string{leaf.Name},
		DataPageOffset: int64(len(file)),
	}
	for _, p := range pages {
		p.header.CompressedPageSize = int32(len(p.body))
		p.header.UncompressedPageSize = int32(len(p.body))
		file = slices.Concat(file, must(thrift.Marshal(protocol, &p.header)), p.body)
		meta.NumValues += int64(p.header.DataPageHeader.V.NumValues)
	}
	footer := must(thrift.Marshal(protocol, &pq.FileMetaData{
		Schema:    []pq.SchemaElement{{NumChildren: thrift.New[int32](1)}, leaf},
		RowGroups: []pq.RowGroup{{NumRows: rows, Columns: []pq.ColumnChunk{{MetaData: meta}}}},
	}))
	size := binary.LittleEndian.AppendUint32(nil, uint32(len(footer)))
	return slices.Concat(file, footer, size, []byte(magic))
}

func tryOpen(t *testing.T, content []byte) (*File, error) { return openWith(t, new(Opener), content) }

func openWith(t *testing.T, opener *Opener, content []byte) (*File, error) {
	path := filepath.Join(t.TempDir(), "in.parquet")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	settings := &source.Settings{Store: disk.Store{}, Progress: new(atomic.Int64)}
	file, err := opener.Inspect(must(source.New(t.Context(), settings, path, must(os.Stat(path)), nil, 0)))
	if err != nil {
		return nil, err
	}
	return file, opener.Admit(file)
}

func open(t *testing.T, content []byte) *File { return must(tryOpen(t, content)) }

func allColumns(f *File) []int {
	var columns []int
	for i := range f.schema.columns {
		columns = append(columns, i)
	}
	return columns
}

// scan visits each block, and hands it back as the spare for the next.
func scan(t *testing.T, f *File, request format.Request, visit func(format.Block)) error {
	cursor := must(f.Open(t.Context(), request))
	defer cursor.Close()
	var spare format.Block
	for {
		b, err := cursor.Next(spare)
		if errors.Is(err, io.EOF) {
			return cursor.Err()
		}
		if err != nil {
			return err
		}
		if err := b.Load(); err != nil {
			return err
		}
		if ahead := b.WorkForLaterBlocks(); ahead != nil {
			ahead()
		}
		visit(b)
		spare = b
	}
}

func textOf(cell table.Cell) string {
	if cell.Kind == table.Null {
		return null
	}
	return string(cell.Text)
}

// readTexts returns the cells by column. It also checks that records and the fast conversions agree with those cells.
func readTexts(t *testing.T, content []byte) ([][]string, error) {
	t.Helper()
	f := open(t, content)
	splitter := f.Schema().NewSplitter()
	texts := make([][]string, len(f.schema.columns))
	err := scan(t, f, format.Request{Columns: allColumns(f)}, func(b format.Block) {
		for row := range b.Len() {
			for column, split := range splitter.Split(b.AppendRecord(nil, row)) {
				text := textOf(b.Cell(column, row))
				if text != textOf(split) {
					t.Fatalf("the cell is %s, but its record has %s", text, textOf(split))
				}
				texts[column] = append(texts[column], text)
			}
		}
		for column := range texts {
			compareConversions(t, b, column)
		}
	})
	return texts, err
}

// expect compares a file's cells, column by column.
func expect(t *testing.T, content []byte, want ...[]string) {
	t.Helper()
	got, err := readTexts(t, content)
	if err != nil || len(got) != len(want) {
		t.Fatalf("got %d columns, %v", len(got), err)
	}
	for column := range want {
		if !slices.Equal(got[column], want[column]) {
			t.Errorf("column %d:\n got %.300s\nwant %.300s", column, fmt.Sprint(got[column]), fmt.Sprint(want[column]))
		}
	}
}

func expectDataError(t *testing.T, err error, part string) {
	t.Helper()
	if fault.KindOf(err) != fault.KindData || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want a data error with %q", err, part)
	}
}
