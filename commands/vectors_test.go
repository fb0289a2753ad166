package commands_test

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"pgregory.net/rapid"
)

// expectSameByRecords compares convert, which moves columns, with a sample that holds the records of all rows.
func expectSameByRecords(t *rapid.T, b *bench, arguments string) outcome {
	byColumns := b.run("convert -q " + arguments)
	byRecords := b.run("sample -q -n 1000 " + arguments)
	if byColumns != byRecords {
		t.Fatalf("%s\nby columns: %#v\nby records: %#v", arguments, byColumns, byRecords)
	}
	return byColumns
}

// drawCell returns one of the usual cells, or now and then one of the odd ones.
func drawCell(t *rapid.T, usual, odd []string) string {
	choices := usual
	if rapid.IntRange(0, 30).Draw(t, "oddness") == 15 {
		choices = odd
	}
	return rapid.SampledFrom(choices).Draw(t, "cell")
}

// cellsByColumn has for each column some usual cells, and some that the rules have to look at.
var cellsByColumn = []struct{ usual, odd []string }{
	{
		usual: []string{"2026-03-01T00:00:01Z", "2026-03-01T00:00:59.25Z", "2026-03-01T00:01:00.000007Z"},
		odd:   []string{"", "NA", "2026-03-01T00:00:02.000000001Z", "2026-03-01T02:00:00+01:00"},
	},
	{
		usual: []string{"0", "7", "-12", "123456789012"},
		odd:   []string{"", "007", "-0", "+5", " 3 ", `"4"`, "1.0", "9007199254740993", "-9223372036854775808", "null", "x"},
	},
	{
		usual: []string{"0.5", "-1012.992", "3", "0.30000000000000004"},
		odd:   []string{"", "00.5", ".5", "5.", "-0.0", "1e-7", "1e999", "NaN", "-inf", "9007199254740993", `"1,234.5"`, "N/A", "-"},
	},
	{
		usual: []string{"pump", "a longer name than sixteen bytes", "b"},
		odd:   []string{"", `""`, `" x "`, `"a,b"`, `"a""b"`, "\"a\nb\"", "é", `a\b`, "\tx", "12", "!", "\xff"},
	},
	{usual: []string{"true", "false"}, odd: []string{"", "TRUE", "maybe"}},
}

func TestTextConvertsByColumnsAsByRecords(t *testing.T) {
	forAll(t, func(t *rapid.T, b *bench) {
		input := "time,count,value,name,sound\n"
		for range rapid.IntRange(1, 60).Draw(t, "rows") {
			var cells []string
			for _, column := range cellsByColumn {
				cells = append(cells, drawCell(t, column.usual, column.odd))
			}
			input += strings.Join(cells, ",") + "\n"
		}
		b.write("in/site=a/0.csv", input)
		flags := rapid.SampledFrom([]string{"", "--null 7", "--tz Asia/Kolkata"}).Draw(t, "flags")
		expectSameByRecords(t, b, flags+" -f ndjson @in")
		if result := expectSameByRecords(t, b, flags+" -f parquet @in"); result.status == 0 {
			b.write("in.parquet", result.stdout)
			for _, format := range []string{"csv", "ndjson", "parquet"} {
				expectSameByRecords(t, b, "-f "+format+" @in.parquet")
			}
		}
	})
}

// membersByKey is cellsByColumn for JSON. An empty value leaves the key out.
var membersByKey = []struct {
	key        string
	usual, odd []string
}{
	{
		key:   "time",
		usual: []string{`"2026-03-01T00:00:01Z"`, `"2026-03-01T00:00:59.25Z"`},
		odd:   []string{"", "null", `""`, `"NA"`, "7", `"2026-03-01T02:00:00+01:00"`},
	},
	{
		key:   "count",
		usual: []string{"0", "7", "-12", "123456789012"},
		odd:   []string{"", "null", `"7"`, `"007"`, `""`, "-0", "1.0", "1e2", "9007199254740993", "-9223372036854775808", "true"},
	},
	{
		key:   "value",
		usual: []string{"0.5", "-1012.992", "3", "0.30000000000000004"},
		odd:   []string{"", "null", "-0.0", "1E-7", "1e999", "NaN", "-Infinity", `"NaN"`, `"1,5"`, `"N/A"`, `"0.5"`, "[1]", `{"a":1}`},
	},
	{
		key:   "name",
		usual: []string{`"pump"`, `"a longer name than sixteen bytes"`, `"b"`},
		odd:   []string{"", "null", `"null"`, `""`, `" x "`, `"a,b"`, `"a\"b"`, `"\u00e9\n"`, "12", "false", `["a"]`, "\"\xff\""},
	},
	{key: "sound", usual: []string{"true", "false"}, odd: []string{"", "null", `"true"`, "1"}},
	{key: "code", usual: []string{`"12"`, `"007"`}, odd: []string{"12", "{}"}},
}

func TestJSONConvertsByColumnsAsByRecords(t *testing.T) {
	forAll(t, func(t *rapid.T, b *bench) {
		var objects []string
		for range rapid.IntRange(1, 60).Draw(t, "rows") {
			var members []string
			for _, member := range membersByKey {
				if value := drawCell(t, member.usual, member.odd); value != "" {
					members = append(members, fmt.Sprintf("%q: %s", member.key, value))
				}
			}
			objects = append(objects, "{"+strings.Join(members, ",")+"}")
		}
		input := strings.Join(objects, "\n")
		if rapid.Bool().Draw(t, "isArray") {
			input = "[" + strings.Join(objects, ",\n") + "]"
		}
		b.write("in/site=a/0.json", input)
		flags := rapid.SampledFrom([]string{"", "--null 7", "--tz Asia/Kolkata", "--select name,count"}).Draw(t, "flags")
		for _, format := range []string{"csv", "parquet"} {
			expectSameByRecords(t, b, flags+" -f "+format+" @in")
		}
	})
}

func TestParquetIsCopiedByColumnsAsByRecords(t *testing.T) {
	type row struct {
		Time  int64    `parquet:"time"`
		Level *float64 `parquet:"level,optional"`
		Small int32    `parquet:"small,dict"`
		Name  *string  `parquet:"name,optional,dict"`
		Note  string   `parquet:"note"`
		Tags  []string `parquet:"tags,list"`
	}
	forAll(t, func(t *rapid.T, b *bench) {
		rows := rapid.SliceOfN(rapid.Make[row](), 1, 40).Draw(t, "rows")
		for i := range rows {
			rows[i].Time = int64(i)
		}
		var input bytes.Buffer
		check(parquet.Write(&input, rows, parquet.MaxRowsPerRowGroup(17)))
		b.write("in.parquet", input.String())
		cut := fmt.Sprintf("--from 1970-01-01T00:00:%02dZ --time-unit s", rapid.IntRange(0, len(rows)-1).Draw(t, "from"))
		for _, format := range []string{"csv", "ndjson", "parquet"} {
			if result := expectSameByRecords(t, b, cut+" -f "+format+" @in.parquet"); result.status != 0 {
				t.Fatal(result.stderr)
			}
		}
		// The chunk of a folder gets the columns as records again.
		check(os.RemoveAll(b.path("chunks")))
		b.output(t, "convert "+cut+" @in.parquet -o @chunks/")
		b.expect(t, "convert -f ndjson @chunks", b.output(t, "convert "+cut+" -f ndjson @in.parquet"))
	})
}

func TestRowsOfManyKilobytesCrossTheEdgesOfBlocks(t *testing.T) {
	b := &bench{dir: t.TempDir(), threads: 2}
	input := "n,note\n"
	for i := range 100 {
		input += fmt.Sprintf("%d,%s\n", i, strings.Repeat(string(rune('a'+i%26)), 20_000+500*i))
	}
	b.write("in.csv", input)
	b.output(t, "convert @in.csv -o @out.parquet")
	b.expect(t, "convert -f csv @out.parquet", input)
}

func TestParquetThatMemoryCannotHoldIsRefused(t *testing.T) {
	type row struct {
		Note string `parquet:"note,plain"`
	}
	b := &bench{dir: t.TempDir()}
	for problem, size := range map[string]struct{ rows, bytes int }{
		"its pages unpack to":     {rows: 90, bytes: 1 << 20},
		"a record is longer than": {rows: 1, bytes: 12 << 20},
	} {
		rows := slices.Repeat([]row{{Note: strings.Repeat("x", size.bytes)}}, size.rows)
		var input bytes.Buffer
		check(parquet.Write(&input, rows, parquet.PageBufferSize(1<<30), parquet.Compression(&parquet.Snappy),
			parquet.SkipPageBounds("note"), parquet.SkipPageStatistics("note")))
		b.write("in.parquet", input.String())
		result := b.run("convert --memory 16MiB @in.parquet -o @out.csv")
		if result.status != 3 || !strings.Contains(result.stderr, problem) || !strings.Contains(result.stderr, "--memory") {
			t.Errorf("exit %d: %s", result.status, result.stderr)
		}
	}
}
