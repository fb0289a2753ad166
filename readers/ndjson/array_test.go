package ndjson

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"tsthin/readers/internal/format"
	"tsthin/readers/internal/source/sourcetest"
)

func openArray(t *testing.T, content string, blockSize int) *File {
	t.Helper()
	keys := new(Keys)
	keys.Add("a")
	keys.Add("b")
	return OpenArray(sourcetest.File(t, content), []byte(content), keys, blockSize)
}

// libraryElements returns the place and the text of each object before the first fault.
func libraryElements(content string, countsElements bool) (rows []string, isSound bool) {
	decoder := jsontext.NewDecoder(strings.NewReader(content), lenient...)
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '[' {
		return nil, false
	}
	for decoder.PeekKind() == '{' {
		value, err := decoder.ReadValue()
		if err != nil {
			return rows, false
		}
		place := len(rows) + 1
		if !countsElements {
			place = 1 + strings.Count(content[:int(decoder.InputOffset())-len(value)], "\n")
		}
		compact := value.Clone()
		if err := compact.Compact(); err != nil {
			return rows, false
		}
		rows = append(rows, fmt.Sprintf("%d %s", place, []byte(compact)))
	}
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != ']' {
		return rows, false
	}
	_, err := decoder.ReadToken()
	return rows, errors.Is(err, io.EOF)
}

// checkArray holds the rows, their places and the verdict to those of jsontext.
func checkArray(t *testing.T, content string, blockSize int) {
	lower := strings.ToLower(content)
	isDeep := strings.Count(content, "[")+strings.Count(content, "{") > deepestNesting
	if isDeep || strings.Contains(lower, "nan") || strings.Contains(lower, "inf") || strings.HasPrefix(content, "\ufeff") {
		return
	}
	file := openArray(t, content, blockSize)
	var rows []string
	problem := ""
	eachBlock(t, file, func(b *block, line int64) {
		if problem != "" {
			return
		}
		for row := range b.Len() {
			rows = append(rows, fmt.Sprintf("%d %s", line+b.Line(row), b.AppendRecord(nil, row)))
		}
		for _, bad := range b.UnsplitLines() {
			problem = bad.Problem
			if !bad.Fatal {
				t.Skip("a key clashes with a path")
			}
		}
	})
	want, isSound := libraryElements(content, file.CountsElements())
	if !slices.Equal(rows, want) || isSound != (problem == "") || strings.Contains(problem, "longer than") {
		t.Fatalf("%q in blocks of %d gives %q and %q; want %q, sound: %t", content, blockSize, rows, problem, want, isSound)
	}
}

func FuzzArray(f *testing.F) {
	for _, content := range []string{
		"[]", `[{"a":1},{"a":"]},{\\"}] `, "[\n {\n  \"a\": [1, {}]\n },\n {}\n]",
		`[{"a":1 2}]`, `[{}{}]`, `[{},]`, `[{},1]`, `[{}][{}]`,
	} {
		f.Add(content, uint8(7))
	}
	f.Fuzz(func(t *testing.T, content string, blockSize uint8) {
		if content != "" {
			checkArray(t, content, 1+int(blockSize))
		}
	})
}

// randomArray has strings that look like structure, and runs of blanks and of backslashes that cross strides.
func randomArray(random *rand.Rand) []byte {
	values := []string{
		"0", "-12.50", "true", "null", `"]},{"`, `"\""`, `"x y"`, `[1,~[~]]`, `{"c":~{}}`, `"` + strings.Repeat(`\\`, 35) + `"`,
	}
	values = values[:1+random.IntN(len(values))]
	blanks := []string{"", " ", "\n  ", "\r\n\t", strings.Repeat(" ", 70)}[:1+random.IntN(5)]
	var elements []string
	for range random.IntN(25) {
		a, b := values[random.IntN(len(values))], values[random.IntN(len(values))]
		elements = append(elements, `~{~"a":~`+a+`~,"b"~:`+b+`~}~`)
	}
	var content []byte
	for piece := range strings.SplitSeq("~["+strings.Join(elements, ",")+"]", "~") {
		content = append(content, piece+blanks[random.IntN(len(blanks))]...)
	}
	return content
}

func TestArrayMatchesTheLibrary(t *testing.T) {
	const alphabet = "\",\n\\{}[]0 :"
	random := rand.New(rand.NewPCG(1, 6))
	for range 1500 {
		content := randomArray(random)
		switch pos := random.IntN(len(content)); random.IntN(5) {
		case 0:
			content = content[:pos+1]
		case 1, 2:
			content[pos] = alphabet[random.IntN(len(alphabet))]
		}
		checkArray(t, string(content), 8<<random.IntN(12)+random.IntN(9))
	}
}

func TestElementsLongerThanBlocks(t *testing.T) {
	long := `{"a": "` + strings.Repeat(`}\"`, 9000) + `"}`
	for _, blockSize := range []int{999, 12_000, 40_000} {
		checkArray(t, "["+long+",{},"+long+","+long+"]", blockSize)
	}
}

func TestSkimFindsTheLastElements(t *testing.T) {
	const row = `{"a":"]},{\"","b":[{}]}`
	content := "[" + strings.Repeat(row+", ", 50) + `{"a":1}]`
	for blockSize := 130; blockSize < 200; blockSize++ {
		cursor, err := openArray(t, content, blockSize).Open(t.Context(), format.Request{Columns: []int{0}, Skim: true})
		must(t, err)
		var records [][]byte
		for b, err := cursor.Next(nil); err == nil; b, err = cursor.Next(nil) {
			must(t, b.Load())
			for i := range b.Len() {
				records = append(records, b.AppendRecord(nil, i))
			}
		}
		cursor.Close()
		got := string(bytes.Join(records, nil))
		if len(records) > 10 || strings.ReplaceAll(got, row, "") != `{"a":1}` {
			t.Fatalf("blocks of %d give %s", blockSize, got)
		}
	}
}
