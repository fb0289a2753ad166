package parquet

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	library "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/delta"
	pq "github.com/parquet-go/parquet-go/format"
)

// mixedRow has a column for each encoding.
type mixedRow struct {
	Delta    int64    `parquet:"delta,delta"`
	Indexed  *float64 `parquet:"indexed,dict"`
	Split    float64  `parquet:"split,split"`
	Nullable *int32   `parquet:"nullable"`
	Plain    *string  `parquet:"plain,plain"`
	Category *string  `parquet:"category,dict"`
	Prefixed string   `parquet:"prefixed,delta"`
	Lengths  string   `parquet:"lengths"`
	Flag     bool     `parquet:"flag"`
}

func sometimesNil[T any](random *rand.Rand, value T) *T {
	if random.IntN(4) == 0 {
		return nil
	}
	return &value
}

func nullableText[T any](value *T) string {
	if value == nil {
		return null
	}
	return fmt.Sprint(*value)
}

// mixedRows returns rows, and their texts by column.
func mixedRows(count int) ([]mixedRow, [][]string) {
	random := rand.New(rand.NewPCG(1, 2))
	var rows []mixedRow
	texts := make([][]string, 9)
	for range count {
		r := mixedRow{
			Delta:    random.Int64N(1e6) - 5e5,
			Indexed:  sometimesNil(random, float64(random.IntN(9))+0.25),
			Split:    float64(random.IntN(1000)) + 0.5,
			Nullable: sometimesNil(random, random.Int32()),
			Plain:    sometimesNil(random, "abc"[:random.IntN(4)]),
			Category: sometimesNil(random, "xyz"[:random.IntN(4)]),
			Prefixed: "unit-" + strconv.Itoa(random.IntN(100)),
			Lengths:  strconv.Itoa(random.IntN(1000)),
			Flag:     random.IntN(2) == 0,
		}
		rows = append(rows, r)
		for column, text := range []string{
			fmt.Sprint(r.Delta), nullableText(r.Indexed), fmt.Sprint(r.Split), nullableText(r.Nullable),
			nullableText(r.Plain), nullableText(r.Category), r.Prefixed, r.Lengths, fmt.Sprint(r.Flag),
		} {
			texts[column] = append(texts[column], text)
		}
	}
	return rows, texts
}

// smallPages makes the pages of different leaves end at different rows.
var smallPages = library.PageBufferSize(600)

func TestEveryCodecAndEncoding(t *testing.T) {
	rows, want := mixedRows(700)
	codecs := []compress.Codec{
		&library.Uncompressed, &library.Snappy, &library.Gzip, &library.Zstd, &library.Brotli, &library.Lz4Raw,
	}
	for _, codec := range codecs {
		for _, version := range []int{1, 2} {
			t.Run(fmt.Sprint(codec, version), func(t *testing.T) {
				groups := library.MaxRowsPerRowGroup(400)
				expect(t, written(rows, library.Compression(codec), library.DataPageVersion(version), smallPages, groups), want...)
			})
		}
	}
}

func TestChecksumsCatchAChangedValue(t *testing.T) {
	type plainRow struct {
		V string `parquet:"v,plain"`
	}
	type indexedRow struct {
		V string `parquet:"v,dict"`
	}
	for _, content := range [][]byte{
		written([]plainRow{{V: "needle"}}, library.DataPageVersion(1)),
		written([]plainRow{{V: "needle"}}, library.DataPageVersion(2)),
		written([]indexedRow{{V: "needle"}}),
	} {
		expect(t, content, []string{"needle"})
		_, err := readTexts(t, bytes.ReplaceAll(content, []byte("needle"), []byte("noodle")))
		expectDataError(t, err, "the checksum does not match")
	}
}

func TestAChunkSwitchesFromItsDictionaryToPlain(t *testing.T) {
	content := handMade(leafOf(pq.Int64, pq.Optional), 11,
		dictionaryPage(70, -80, 90),
		dataPage(4, pq.RLEDictionary, levelRuns(1, 0, 1, 1), indexRuns(2, 0, 1)),
		dataPage(2, pq.RLEDictionary, levelRuns(1, 1), indexRuns(1, 1)),
		dataPage(1, pq.RLEDictionary, levelRuns(0)),
		dataPage(2, pq.Plain, levelRuns(0, 1), plainInts(5)),
		dataPage(2, pq.Plain, levelRuns(1, 1), plainInts(0, 1)),
	)
	expect(t, content, []string{"90", null, "70", "-80", "-80", "-80", null, null, "5", "0", "1"})
}

func TestInt32DeltasOf33Bits(t *testing.T) {
	// Deltas that are worked out in 64 bits do not wrap around, so they span twice the range of an INT32.
	var values []int64
	var want []string
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		value := int32(random.Uint32())
		values = append(values, int64(value))
		want = append(want, fmt.Sprint(value))
	}
	page := dataPage(len(values), pq.DeltaBinaryPacked, must(new(delta.BinaryPackedEncoding).EncodeInt64(nil, values)))
	expect(t, handMade(leafOf(pq.Int32, pq.Required), int64(len(values)), page), want)
}

func TestAListRunsOnThroughSeveralPages(t *testing.T) {
	content := handMade(leafOf(pq.Int64, pq.Repeated), 4,
		dictionaryPage(1, 2, 4),
		dataPage(2, pq.RLEDictionary, levelRuns(0, 0), levelRuns(1, 1), indexRuns(0, 1)),
		dataPage(1, pq.Plain, levelRuns(1), levelRuns(1), plainInts(3)),
		dataPage(2, pq.RLEDictionary, levelRuns(1, 0), levelRuns(1, 0), indexRuns(2)),
		dataPage(1, pq.Plain, levelRuns(0), levelRuns(1), plainInts(5)),
	)
	expect(t, content, []string{"[1]", "[2,3,4]", "[]", "[5]"})
}

func TestNestedColumnsBecomeJSON(t *testing.T) {
	type point struct {
		X    int32    `parquet:"x"`
		Tags []string `parquet:"tags,list"`
		Note *string  `parquet:"note"`
	}
	type row struct {
		Grid   [][]int32          `parquet:"grid,list"`
		Points []point            `parquet:"points,list"`
		Map    map[string]float64 `parquet:"map"`
		Inner  *point             `parquet:"inner"`
	}
	rows := []row{
		{
			Grid:   [][]int32{{1, 2}, {}, {3}},
			Points: []point{{X: 1, Tags: []string{"a", `"`}}, {X: 2, Note: new("n")}},
			Map:    map[string]float64{"k": math.NaN()},
			Inner:  &point{X: 7, Tags: []string{"t"}},
		},
		{},
	}
	for _, version := range []int{1, 2} {
		expect(t, written(rows, library.DataPageVersion(version)),
			[]string{"[[1,2],[],[3]]", "[]"},
			[]string{`[{"x":1,"tags":["a","\""],"note":null},{"x":2,"tags":[],"note":"n"}]`, "[]"},
			[]string{`[{"key":"k","value":"NaN"}]`, "[]"},
			[]string{"7", null},
			[]string{`["t"]`, null},
			[]string{null, null},
		)
	}
}

func TestDamagedPages(t *testing.T) {
	integers := leafOf(pq.Int64, pq.Required)
	lists := leafOf(pq.Int64, pq.Repeated)
	sound := dataPage(2, pq.Plain, plainInts(1, 2))
	midRow := dataPage(2, pq.Plain, levelRuns(1, 0), levelRuns(1, 1), plainInts(1, 2))
	cases := []struct {
		content []byte
		want    string
	}{
		{content: handMade(integers, 4, sound, dataPage(2, pq.Plain, plainInts(3))), want: "row 3: a page of column"},
		{content: handMade(integers, 3, sound), want: "differ in their number of rows"},
		{content: handMade(integers, 1, sound), want: "differ in their number of rows"},
		{content: handMade(lists, 1, midRow), want: "differ in their number of rows"},
		{content: handMade(integers, 1, dataPage(1, pq.RLEDictionary, indexRuns(0))), want: "dictionary is missing"},
		{content: handMade(integers, 1, dataPage(1, pq.DeltaByteArray, plainInts(1))), want: "is not supported"},
		{content: handMade(lists, 1, dataPage(1, pq.Plain, []byte{9})), want: "cannot be decoded"},
	}
	for _, c := range cases {
		_, err := readTexts(t, c.content)
		expectDataError(t, err, c.want)
	}
	for place := range 6 {
		indexes := make([]int32, 6)
		indexes[place] = 1
		_, err := readTexts(t, handMade(integers, 6, dictionaryPage(7), dataPage(6, pq.RLEDictionary, indexRuns(indexes...))))
		expectDataError(t, err, "points past its dictionary")
	}
}

func TestDamagedFooters(t *testing.T) {
	whole := handMade(leafOf(pq.Int64, pq.Required), 1, dataPage(1, pq.Plain, plainInts(1)))
	head := string(whole[:len(whole)-tailSize])
	for content, want := range map[string]string{
		magic + magic:                     "too short",
		head:                              "cut short",
		head + "\xff\xff\x00\x00" + magic: "cut short",
		head + "\x00\x00\x00\x00PARE":     "encrypted",
	} {
		_, err := tryOpen(t, []byte(content))
		expectDataError(t, err, want)
	}
}
