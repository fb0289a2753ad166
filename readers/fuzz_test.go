package readers

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"tsthin/internal/fault"
	"tsthin/internal/fsys"
	"tsthin/internal/table"
)

type readRow struct {
	line  int64
	cells [2]string
}

// readAll returns the columns a and b, and the lines of the bad rows.
func readAll(t *testing.T, path, content string, options Options) (rows []readRow, bad []int64, err error) {
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	inputs, err := Find(fsys.FS{}, []string{path}, nil)
	if err != nil {
		t.Fatal(err)
	}
	input, err := Open(t.Context(), inputs.Files, options)
	if err != nil {
		return nil, nil, err
	}
	defer input.Close()
	if err := input.Describe(t.Context(), table.TimeUnused); err != nil {
		return nil, nil, err
	}
	// Whatever the cells look like, they are wanted as text.
	input.Schema.Columns[0].Kind, input.Schema.Columns[1].Kind = table.TextColumn, table.TextColumn
	decoder := input.NewDecoder(true)
	err = input.Scan(t.Context(), table.Plan{Texts: []int{0, 1}}, nil, func(b *table.Batch) error {
		for i := range b.Len {
			var row table.Row
			b.CopyRow(&row, i)
			cells, _ := decoder.Cells(&row)
			own := readRow{row.Place.Line, [2]string{string(b.Texts[0].At(i)), string(b.Texts[1].At(i))}}
			if rows = append(rows, own); own.cells != [2]string{string(cells[0].Text), string(cells[1].Text)} {
				return fmt.Errorf("line %d has the columns %q but the record %q", own.line, own.cells, row.Record)
			}
		}
		for _, row := range b.Bad {
			bad = append(bad, row.Place.Line)
		}
		return nil
	})
	return rows, bad, err
}

const csvTop = "a,b\n1,2\n"

// libraryRows fails for what the library refuses, and for what tsthin reads otherwise on purpose.
func libraryRows(content string) (rows []readRow, ok bool) {
	reader := csv.NewReader(strings.NewReader(content))
	for {
		cells, err := reader.Read()
		if err != nil {
			return rows[1:], reader.InputOffset() == int64(len(content)) && cells == nil && err.Error() == "EOF" &&
				!strings.ContainsAny(strings.ReplaceAll(content, "\r\n", ""), " \t\r\ufeff") && strings.Count(content, "a,b") == 1
		}
		if line, _ := reader.FieldPos(0); cells[0]+cells[1] != "" {
			rows = append(rows, readRow{int64(line), [2]string(cells)})
		}
	}
}

func checkCSV(t *testing.T, path, body string, blockSize uint8) {
	options := Options{Format: table.CSV, Delimiter: ',', Skip: new(0), Threads: 3}
	whole, wholeBad, wholeErr := readAll(t, path, csvTop+body, options)
	options.BlockSize = 1 + int(blockSize)
	rows, bad, err := readAll(t, path, csvTop+body, options)
	if err != nil && fault.KindOf(err) != fault.KindData || (err == nil) != (wholeErr == nil) || !slices.Equal(rows, whole) || !slices.Equal(bad, wholeBad) {
		t.Fatalf("%q: small blocks give %v %v %v, one block %v %v %v", body, rows, bad, err, whole, wholeBad, wholeErr)
	}
	for i := range rows {
		for c, cell := range rows[i].cells {
			rows[i].cells[c] = strings.ReplaceAll(cell, "\r\n", "\n") // as the library does
		}
	}
	if want, ok := libraryRows(csvTop + body); ok && (len(bad) > 0 || !slices.Equal(rows, want)) {
		t.Fatalf("%q gives %v %v %v, want %v", body, rows, bad, err, want)
	}
}

func FuzzCSV(f *testing.F) {
	for _, body := range []string{"3,4", "\"x\ny\",\"\"\"\"\r\n5,6\r\n", "5\" pipe,1\n\"open,2\n", "1\n1,2,3\n\n,\n7,8,\n", "1,2\r3,4\r"} {
		f.Add(body, uint8(2))
	}
	f.Fuzz(func(t *testing.T, body string, blockSize uint8) {
		checkCSV(t, filepath.Join(t.TempDir(), "in"), body, blockSize)
	})
}

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

// damage now and then puts another byte in place of one.
func damage(random *rand.Rand, text []byte, alphabet string) string {
	for len(text) > 0 && random.IntN(3) == 0 {
		text[random.IntN(len(text))] = alphabet[random.IntN(len(alphabet))]
	}
	return string(text)
}

func TestCSVMatchesTheLibrary(t *testing.T) {
	random, path := rand.New(rand.NewPCG(1, 1)), filepath.Join(t.TempDir(), "in")
	for range 600 {
		var text []byte
		cells := []string{"1", "22.5", "", "word", `"q"`, `""`, `"a,c"`, `"""x"""`, "\"two\nlines\""}[:1+random.IntN(9)]
		for end, rows := pick(random, "\n", "\r\n"), random.IntN(40); rows > 0; rows-- {
			text = fmt.Appendf(text, "%s,%s%s", pick(random, cells...), pick(random, cells...), end)
		}
		checkCSV(t, path, damage(random, text, "\",\n\r x"), uint8(random.IntN(256)))
	}
}

const jsonTop = `{"a":1,"b":"x"}` + "\n"

func libraryCell(raw json.RawMessage) (text string, ok bool) {
	if len(raw) > 0 && (raw[0] == '"' || raw[0] == 'n') {
		return text, json.Unmarshal(raw, &text) == nil && !strings.ContainsRune(text, utf8.RuneError)
	}
	return string(raw), !bytes.HasPrefix(raw, []byte("{"))
}

// checkNDJSON holds the kernel and the scanner to the standard library, which shares no code with them.
func checkNDJSON(t *testing.T, path, body string, blockSize uint16) {
	content, lower := jsonTop+body, strings.ToLower(body)
	if strings.ContainsAny(strings.ReplaceAll(body, "\r\n", ""), "\r\ufeff") || strings.Contains(lower, "nan") || strings.Contains(lower, "inf") || len(body) > 500 && strings.Count(body, "[") > 200 {
		return
	}
	rows, bad, err := readAll(t, path, content, Options{Format: table.NDJSON, Threads: 2, BlockSize: 1 + int(blockSize)})
	if err != nil {
		t.Fatalf("%q: %v", body, err)
	}
	for i, line := range strings.Split(content, "\n") {
		var object map[string]json.RawMessage
		valid := json.Unmarshal([]byte(line), &object) == nil && object != nil
		at := slices.IndexFunc(rows, func(r readRow) bool { return r.line == int64(i+1) })
		if valid != (at >= 0) || slices.Contains(bad, int64(i+1)) != (!valid && strings.TrimSpace(line) != "") {
			t.Fatalf("in %q, line %d is valid: %t, but a row: %t", content, i+1, valid, at >= 0)
		}
		for c, key := range []string{"a", "b"} {
			if want, ok := libraryCell(object[key]); valid && ok && rows[at].cells[c] != want {
				t.Fatalf("in %q, %s is %q, want %q", line, key, rows[at].cells[c], want)
			}
		}
	}
}

func FuzzNDJSON(f *testing.F) {
	for _, value := range []string{"01", "-", "1.", "-0.5e+3", `"\u00e9\n"`, `"\x"`, "[1, [2]]", `{"c":null}`, "nul", "1,\"a\":2"} {
		f.Add(jsonTop+jsonTop+`{"a":`+value+`,"b":"y"}`, uint16(300))
	}
	f.Fuzz(func(t *testing.T, body string, blockSize uint16) {
		checkNDJSON(t, filepath.Join(t.TempDir(), "in"), body, blockSize)
	})
}

func TestNDJSONMatchesTheLibrary(t *testing.T) {
	random, path := rand.New(rand.NewPCG(1, 1)), filepath.Join(t.TempDir(), "in")
	values := []string{"0", "-12.50", `"x"`, "null", `""`, strconv.Quote(strings.Repeat("long ", 14)), strings.Repeat("9", 32), "-0." + strings.Repeat("1", 29),
		fmt.Sprint(math.MaxFloat64), "true", `"\"é\\"`, "[1,2]", "-", "01", "1.", ".5", "-.5", "1.2.3"}
	for range 1500 {
		var text []byte
		layouts := []string{`{"a":%s,"b":%s}`, `{"b": %s, "a": %s}`, `{"a":%s,"c":{"d":%s}}`}[:1+random.IntN(3)]
		own := values[:1+random.IntN(len(values))]
		for end, rows := pick(random, "\n", "\r\n"), random.IntN(30); rows > 0; rows-- {
			text = fmt.Appendf(text, pick(random, layouts...)+end, pick(random, own...), pick(random, own...))
		}
		checkNDJSON(t, path, damage(random, text, "\",\n\t\\{}0.-e "), uint16(random.IntN(2000)))
	}
}
