package ndjson

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/readers/internal/format"
	"tsthin/readers/internal/source"
	"tsthin/readers/internal/source/sourcetest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// open gives a file the columns a and b.
func open(t *testing.T, content string, blockSize int) *File {
	t.Helper()
	keys := new(Keys)
	for _, name := range []string{"a", "b", "a"} {
		keys.Add(name)
	}
	return Open(sourcetest.File(t, content), []byte(content), keys, blockSize)
}

// eachBlock loads one block after another, and passes the line that it starts on.
func eachBlock(t *testing.T, file *File, visit func(b *block, line int64)) {
	t.Helper()
	cursor, err := file.Open(t.Context(), format.Request{Columns: []int{0, 1}})
	must(t, err)
	defer cursor.Close()
	line := cursor.FirstLine()
	b := new(block)
	for {
		_, err := cursor.Next(b)
		if errors.Is(err, io.EOF) {
			return
		}
		must(t, err)
		must(t, b.Load())
		visit(b, line)
		line += b.Lines()
	}
}

// describeFile gives a line of text for each row and fault, and checks that a splitter finds the same cells.
func describeFile(t *testing.T, file *File) []string {
	t.Helper()
	var lines []string
	splitter := file.Schema().NewSplitter()
	eachBlock(t, file, func(b *block, line int64) {
		for row := range b.Len() {
			record := b.AppendRecord(nil, row)
			description := fmt.Sprintf("%04d %s", line+b.Line(row), record)
			for column, want := range splitter.Split(record) {
				cell := b.Cell(column, row)
				if cell.Kind != want.Kind || string(cell.Text) != string(want.Text) {
					t.Fatalf("%s has the cell %q in its block, but %q when split", record, cell.Text, want.Text)
				}
				description += " " + string(cell.Raw)
			}
			lines = append(lines, description)
		}
		for _, bad := range b.UnsplitLines() {
			lines = append(lines, fmt.Sprintf("%04d bad", line+bad.Place.Line))
		}
	})
	slices.Sort(lines)
	return lines
}

// describeByParser is the slow twin of describeFile.
func describeByParser(lines []string) []string {
	var descriptions []string
	var p parser
	for i, line := range lines {
		if err := p.parse([]byte(line)); err != nil {
			descriptions = append(descriptions, fmt.Sprintf("%04d bad", i+1))
			continue
		}
		values := map[string]string{}
		for _, f := range p.fields {
			name := string(p.nameOf(f))
			values[name] = line[f.start:f.end]
			if values[name] == "null" {
				delete(values, name)
			}
		}
		descriptions = append(descriptions, fmt.Sprintf("%04d %s %s %s", i+1, line, values["a"], values["b"]))
	}
	return descriptions
}

func TestBlocksMatchTheParser(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		lines := randomLines(random, 1+random.IntN(100))
		content := strings.Join(lines, pick(random, []string{"\n", "\r\n", "\r"}))
		got := describeFile(t, open(t, content, 1+random.IntN(3000)))
		if want := describeByParser(lines); !slices.Equal(got, want) {
			t.Fatalf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
	}
}

func TestAbsentKeyIsNullInALongRun(t *testing.T) {
	lines := slices.Concat(slices.Repeat([]string{`{"a":1,"b":2}`}, 1000), slices.Repeat([]string{`{"a":3}`}, 2000))
	// The block is used again, so its memory still holds the bounds of b.
	got := describeFile(t, open(t, strings.Join(lines, "\n"), 14_000))
	if !slices.Equal(got, describeByParser(lines)) {
		t.Errorf("the last row is %s", got[len(got)-1])
	}
}

func TestBlankLinesAndByteOrderMarksAreNoRows(t *testing.T) {
	content := source.BOM + `{"a":1}` + "\n\n \t\r\n" + source.BOM + `{"b":2}`
	want := []string{`0001 {"a":1} 1 `, `0004 {"b":2}  2`}
	if got := describeFile(t, open(t, content, 100)); !slices.Equal(got, want) {
		t.Errorf("the rows are %q", got)
	}
}

func TestEachBlockReportsTheTellingValuesOfANewKey(t *testing.T) {
	first := "{\"x\":null}\n{\"x\":\"w\"}\n{\"x\":\"w\"}\n{\"x\":1.5}\n{\"x\":\"w\"}\n"
	second := "{\"a\":1}\n{\"x\":true}\n{\"x\":\"w\"}\n"
	var got []table.NewColumn
	eachBlock(t, open(t, first+second, len(first)), func(b *block, _ int64) { got = append(got, b.NewColumns()...) })
	want := []table.NewColumn{
		{Name: "x", Place: table.Place{Line: 0}, Kind: table.Null},
		{Name: "x", Place: table.Place{Line: 1}, Kind: table.String},
		{Name: "x", Place: table.Place{Line: 3}, Kind: table.Number},
		{Name: "x", Place: table.Place{Line: 1}, Kind: table.Bool},
	}
	if !slices.Equal(got, want) {
		t.Errorf("the new columns are %v, want %v", got, want)
	}
}

func TestColumnsLeaveEscapesAndDecimalCommasToCell(t *testing.T) {
	eachBlock(t, open(t, `{"a":"x","b":1}`+"\n"+`{"a":"x\u00e9\ud800","b":2}`+"\n", 100), func(b *block, _ int64) {
		if misses := b.Texts(0, new(table.Texts), nil); !slices.Equal(misses, []int32{1}) {
			t.Errorf("the missed texts are %d", misses)
		}
		if got := string(b.Cell(0, 1).Text); got != "xé\ufffd" {
			t.Errorf("the cell is %q", got)
		}
		if misses := b.ShortNumbers(1, number.Comma, make([]float64, 2), nil); len(misses) != 2 {
			t.Errorf("the missed numbers are %d", misses)
		}
	})
}
