package parquet

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"testing"

	library "github.com/parquet-go/parquet-go"
	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/internal/parquetrow"
	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/writers/internal/encode"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ampleBudget() *spill.Budget { return &spill.Budget{Limit: 1 << 30} }

// reading is a row as the library reads it back.
type reading struct {
	Count  int64    `parquet:"count,optional"`
	Value  *float64 `parquet:"value,optional"`
	Device string   `parquet:"device,optional"`
	Note   string   `parquet:"note,optional"`
	Sound  bool     `parquet:"sound,optional"`
}

var readingSchema = encode.Schema{Columns: []table.Column{
	{Name: "count", Kind: table.NumberColumn, Integers: true},
	{Name: "value", Kind: table.NumberColumn},
	{Name: "device", Kind: table.TextColumn},
	{Name: "note", Kind: table.TextColumn},
	{Name: "sound", Kind: table.BoolColumn},
}}

func cellOf(kind table.CellKind, value string) table.Cell {
	return table.Cell{Kind: kind, Text: []byte(value)}
}

// readings makes rows whose notes compress well in some stretches and badly in others, which misleads a guess at their size.
func readings(count int) []reading {
	random := rand.New(rand.NewPCG(3, 4))
	rows := make([]reading, count)
	for i := range rows {
		rows[i] = reading{Count: int64(i - 5), Device: "unit-" + strconv.Itoa(i%7), Note: strings.Repeat("x", 48), Sound: i%3 == 0}
		if i%5 != 0 {
			rows[i].Value = new(float64(random.IntN(2000)-1000) / 8)
		}
		if i/300%2 == 1 {
			rows[i].Note = fmt.Sprintf("%x%x%x", random.Uint64(), random.Uint64(), random.Uint64())
		}
	}
	return rows
}

// writeReadings returns as many files as the rows need.
func writeReadings(rows []reading, options Options, limit int64) [][]byte {
	format, records := encodeReadings(rows, options)
	return writeFiles(format, records, limit)
}

func encodeReadings(rows []reading, options Options) (*Format, encode.Encoded) {
	options.Types = new(Types)
	options.Budget = ampleBudget()
	format := must(New(readingSchema, options))
	encoder := format.NewEncoder()
	var records encode.Encoded
	for _, r := range rows {
		cells := []table.Cell{
			cellOf(table.Number, fmt.Sprint(r.Count)),
			{Kind: table.Null},
			cellOf(table.String, r.Device),
			cellOf(table.String, r.Note),
			cellOf(table.Bool, fmt.Sprint(r.Sound)),
		}
		if r.Value != nil {
			cells[1] = cellOf(table.Number, fmt.Sprint(*r.Value))
		}
		records.Data = must(encoder.Append(records.Data, nil, cells))
		records.End()
	}
	return format, records
}

func writeFiles(format *Format, records encode.Encoded, limit int64) [][]byte {
	var files [][]byte
	for len(files) == 0 || records.Len() > 0 {
		var out bytes.Buffer
		file := format.NewFile(&out, limit)
		for records.Len() > 0 {
			taken := must(file.Write(records))
			if taken == 0 {
				break
			}
			records = records.Slice(taken, records.Len())
		}
		if err := file.Close(); err != nil {
			panic(err)
		}
		files = append(files, out.Bytes())
	}
	return files
}

func readBack[T any](files ...[]byte) []T {
	var rows []T
	for _, file := range files {
		rows = append(rows, must(library.Read[T](bytes.NewReader(file), int64(len(file))))...)
	}
	return rows
}

func footerOf(file []byte) *pq.FileMetaData {
	return must(library.OpenFile(bytes.NewReader(file), int64(len(file)))).Metadata()
}

func TestTheLibraryReadsEveryCodec(t *testing.T) {
	rows := readings(1000)
	for compression, codec := range codecKinds {
		file := writeReadings(rows, Options{Compression: compression}, 0)[0]
		if !reflect.DeepEqual(readBack[reading](file), rows) {
			t.Errorf("%s: the rows differ", compression)
		}
		if got := footerOf(file).RowGroups[0].Columns[0].MetaData.Codec; got != codec {
			t.Errorf("%s is marked as %v", compression, got)
		}
		if !bytes.Equal(writeReadings(rows, Options{Compression: compression, Threads: 4}, 0)[0], file) {
			t.Errorf("%s: the file depends on the threads", compression)
		}
	}
}

func TestChunksOfSeveralPages(t *testing.T) {
	rows := readings(9)
	for i := range rows {
		rows[i].Device = strings.Repeat(strconv.Itoa(i%2), pageSize/4+i%2)
		rows[i].Note = strings.Repeat(strconv.Itoa(i), pageSize/4)
	}
	file := writeReadings(rows, Options{Compression: encode.Snappy}, 0)[0]
	if !reflect.DeepEqual(readBack[reading](file), rows) {
		t.Error("the rows differ")
	}
	chunks := footerOf(file).RowGroups[0].Columns
	if chunks[2].MetaData.DictionaryPageOffset == 0 || chunks[3].MetaData.DictionaryPageOffset != 0 {
		t.Error("repeated texts should have a dictionary, and distinct ones should not")
	}
}

func TestNoFilePassesTheLimit(t *testing.T) {
	rows := readings(2000)
	for _, compression := range []encode.Compression{encode.None, encode.Zstd} {
		for _, limit := range []int64{1500, 4000, 9000, 20_000} {
			files := writeReadings(rows, Options{Compression: compression}, limit)
			for i, file := range files {
				size := int64(len(file))
				isLast := i == len(files)-1
				if size > limit || size < limit/2 && !isLast {
					t.Errorf("%s: file %d has %d bytes under a limit of %d", compression, i, size, limit)
				}
			}
			if !reflect.DeepEqual(readBack[reading](files...), rows) {
				t.Errorf("%s: the rows differ under a limit of %d", compression, limit)
			}
		}
	}
}

func TestARowPastTheLimitGetsAFileOfItsOwn(t *testing.T) {
	rows := readings(3)
	files := writeReadings(rows, Options{Compression: encode.None}, 100)
	if len(files) != len(rows) || !reflect.DeepEqual(readBack[reading](files...), rows) {
		t.Errorf("got %d files", len(files))
	}
}

func TestAFileWithoutRowsHasItsSchema(t *testing.T) {
	footer := footerOf(writeReadings(nil, Options{Compression: encode.Zstd}, 0)[0])
	if footer.NumRows != 0 || len(footer.Schema) != 1+len(readingSchema.Columns) {
		t.Errorf("got %+v", footer)
	}
}

func TestPagesHaveChecksums(t *testing.T) {
	file := writeReadings([]reading{{Note: "needle"}}, Options{Compression: encode.None}, 0)[0]
	file = bytes.Replace(file, []byte("needle"), []byte("noodle"), 1)
	if rows, err := library.Read[reading](bytes.NewReader(file), int64(len(file))); err == nil {
		t.Errorf("a changed page is read as %v", rows)
	}
}

func TestStatistics(t *testing.T) {
	statistics := func(rows ...reading) (counts, values pq.Statistics) {
		chunks := footerOf(writeReadings(rows, Options{Compression: encode.None}, 0)[0]).RowGroups[0].Columns
		return chunks[0].MetaData.Statistics, chunks[1].MetaData.Statistics
	}
	counts, values := statistics(reading{Count: 3, Value: new(-1.0)}, reading{Count: -4, Value: new(-2.5)}, reading{Count: 1})
	if library.Int64.Value(counts.MinValue).Int64() != -4 || library.Int64.Value(counts.MaxValue).Int64() != 3 {
		t.Errorf("the counts have %+v", counts)
	}
	least, greatest := library.Double.Value(values.MinValue).Double(), library.Double.Value(values.MaxValue).Double()
	if least != -2.5 || greatest != -1 || values.NullCount != 1 {
		t.Errorf("the values have %+v", values)
	}
	_, values = statistics(reading{Value: new(1.0)}, reading{Value: new(math.NaN())})
	if library.Double.Value(values.MinValue).Double() != 1 || library.Double.Value(values.MaxValue).Double() != 1 {
		t.Errorf("values with NaN have %+v", values)
	}
}

func TestListsAreCopiedWithTheirLevels(t *testing.T) {
	type row struct {
		Names []string `parquet:"names,list"`
	}
	var input bytes.Buffer
	if err := library.Write(&input, []row{}); err != nil {
		t.Fatal(err)
	}
	field := must(parquetrow.Tree(footerOf(input.Bytes()).Schema)).Children[0]
	schema := encode.Schema{
		Columns:    []table.Column{{Name: "names", Field: field}},
		Origin:     table.Origin{VerbatimColumns: 1},
		HasRecords: true,
		Native:     true,
	}
	format := must(New(schema, Options{Compression: encode.Zstd, Budget: ampleBudget()}))
	var records encode.Encoded
	for _, record := range []string{
		"\x02" + "\x00\x01\x01\x00\x00\x00a" + "\x01\x01\x01\x00\x00\x00b",
		"\x01" + "\x00\x00",
		"\x01" + "\x00\x01\x01\x00\x00\x00c",
	} {
		records.Data = must(format.NewEncoder().Append(records.Data, []byte(record), nil))
		records.End()
	}
	if got := fmt.Sprint(readBack[row](writeFiles(format, records, 0)...)); got != "[{[a b]} {[]} {[c]}]" {
		t.Errorf("got %s", got)
	}
}
