package csv

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"tsthin/readers/internal/format"
	"tsthin/readers/internal/source"
	"tsthin/readers/internal/source/sourcetest"
)

func tryOpen(t *testing.T, opener *Opener, content string) (*File, error) {
	return opener.Admit(opener.Inspect(sourcetest.File(t, content), []byte(content)))
}

func open(t *testing.T, opener *Opener, content string) *File {
	t.Helper()
	file, err := tryOpen(t, opener, content)
	must(t, err)
	return file
}

// eachBlock loads one block after another, and passes the line that it starts on.
func eachBlock(t *testing.T, file *File, request format.Request, visit func(b *block, line int64)) {
	t.Helper()
	cursor, err := file.Open(t.Context(), request)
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

// describe gives a line of text for each row, fault and repeat of a block.
func describe(b *block, line int64) []string {
	var lines []string
	for row := range b.Len() {
		var cells []string
		for column := range b.file.schema.names {
			cells = append(cells, string(b.Cell(column, row).Text))
		}
		lines = append(lines, fmt.Sprintf("%02d %s is %s", line+b.Line(row), b.AppendRecord(nil, row), strings.Join(cells, "|")))
	}
	for _, bad := range b.UnsplitLines() {
		problem, _, _ := strings.Cut(bad.Problem, " (")
		lines = append(lines, fmt.Sprintf("%02d %s, fatal: %t", line+bad.Place.Line, problem, bad.Fatal))
	}
	for _, repeat := range b.Repeats() {
		lines = append(lines, fmt.Sprintf("%02d repeats, units: %t", line+repeat.Line, repeat.IsUnits))
	}
	slices.Sort(lines)
	return lines
}

func describeFile(t *testing.T, file *File) []string {
	t.Helper()
	var lines []string
	eachBlock(t, file, format.Request{}, func(b *block, line int64) { lines = append(lines, describe(b, line)...) })
	return lines
}

func TestEveryBlockSizeGivesTheSameRows(t *testing.T) {
	const preamble = "Title\na,b\nsec,mV\n"
	content := preamble + "1,2\r\n3,\"x\ny\"\n\n , \n4,5,,\n6\n7,8,9\n" + source.BOM + preamble + "#group,x\n#1,\"\"\"\"\n8,\"open"
	want := []string{
		"04 1,2 is 1|2",
		"05 3,\"x\ny\" is 3|x\ny",
		"09 4,5,, is 4|5",
		`10 "6" has 1 cell where line 2 has 2, fatal: false`,
		`11 "7,8,9" has 3 cells where line 2 has 2, fatal: false`,
		"12 repeats, units: false",
		"13 repeats, units: false",
		"14 repeats, units: true",
		"15 repeats, units: false",
		`16 #1,"""" is #1|"`,
		`17 a quote is never closed, in "8,\"open\n", fatal: true`,
	}
	// The layout is found in a clean file, which this one starts like.
	opener := newOpener()
	open(t, opener, preamble+"1,2\n")
	file := open(t, opener, content)
	for size := 1; size <= len(content); size++ {
		file.blockSize = size
		if got := describeFile(t, file); !slices.Equal(got, want) {
			t.Fatalf("blocks of %d give\n%s", size, strings.Join(got, "\n"))
		}
	}
}

func TestIndexedBlockMatchesTheLexer(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	file := open(t, newOpener(), "a,b\n1,2\n")
	indexed := 0
	for round := range 6000 {
		content := regularTable(random, 1+random.IntN(6))
		switch round % 4 {
		case 1:
			content = strings.ReplaceAll(content, "\n", ",\n")
			content = damage(random, content)
		case 2:
			content = damage(random, content)
		case 3:
			content = strings.Replace(content, "1,1", "a,b", 1)
		}
		fast := blockOf(file, content)
		if ok := fast.readByIndex(); !ok {
			continue
		}
		indexed++
		slow := blockOf(file, content)
		slow.readByLexer()
		if got, want := describe(fast, 0), describe(slow, 0); !slices.Equal(got, want) || fast.Lines() != slow.Lines() {
			t.Fatalf("%q gives %q, want %q", content, got, want)
		}
	}
	if indexed < 1500 {
		t.Errorf("the index took only %d blocks", indexed)
	}
}

func blockOf(file *File, content string) *block {
	b := &block{file: file, unquoter: unquoter{lexer: file.schema.lexer}}
	b.Data = withMargins(content)
	b.Start = (len(b.Data) - len(content)) / 2
	b.End = b.Start + len(content)
	return b
}

func TestUnitRowsCanBeKept(t *testing.T) {
	file := open(t, newOpener(), "a,b\noff,low\n1,2\n")
	first := file.KeepUnitRows()
	second := file.KeepUnitRows()
	want := []string{"02 off,low is off|low", "03 1,2 is 1|2"}
	if got := describeFile(t, file); !first || second || !slices.Equal(got, want) {
		t.Errorf("the answers are %t and %t, and the rows %q", first, second, got)
	}
}

func TestQuotedNothingIsARowOfASingleColumn(t *testing.T) {
	want := []string{"02 1 is 1", `04 "" is `}
	if got := describeFile(t, open(t, newOpener(), "a\n1\n\n\"\"\n")); !slices.Equal(got, want) {
		t.Errorf("the rows are %q", got)
	}
}

func TestRowsAreGuessedOnlyIfTheDelimitersAgree(t *testing.T) {
	for body, want := range map[string]int{"1,2\n,\n3,4\n": 3, "1,2\n\n3,4\n": 2} {
		rows := 0
		eachBlock(t, open(t, newOpener(), "a,b\n"+body), format.Request{MayMiscount: true}, func(b *block, _ int64) { rows += b.Len() })
		if rows != want {
			t.Errorf("%q has %d rows, want %d", body, rows, want)
		}
	}
}

func TestMayHoldDecimalComma(t *testing.T) {
	file := open(t, newOpener(), "a;b\n1;2\n")
	for content, want := range map[string]bool{"1;2\n": false, ",1;a,2,\n": false, "a,b;0,9\n": true} {
		if got := blockOf(file, content).MayHoldDecimalComma(); got != want {
			t.Errorf("%q gives %t", content, got)
		}
	}
}
