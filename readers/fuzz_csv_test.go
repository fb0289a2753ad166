package readers

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"tsthin/internal/fault"
	"tsthin/internal/table"
)

const csvTop = "a,b\n1,2\n"

// libraryRows is false for what the library refuses, and for what tsthin reads otherwise on purpose.
func libraryRows(content string) ([]textRow, bool) {
	hasPadding := strings.ContainsAny(strings.ReplaceAll(content, "\r\n", ""), " \t\r\ufeff")
	if hasPadding || strings.Count(content, "a,b") > 1 {
		return nil, false
	}
	var rows []textRow
	reader := csv.NewReader(strings.NewReader(content))
	for {
		cells, err := reader.Read()
		if err != nil {
			return rows[1:], errors.Is(err, io.EOF)
		}
		line, _ := reader.FieldPos(0)
		if cells[0]+cells[1] != "" {
			rows = append(rows, textRow{line: int64(line), cells: [2]string(cells)})
		}
	}
}

// checkCSV compares small blocks with one large block, and that with the standard library.
func checkCSV(t *testing.T, folder, body string, blockSize uint8) {
	options := Options{Format: table.CSV, Delimiter: ',', Skip: new(0), Threads: 3}
	whole := readTexts(t, folder, csvTop+body, options)
	options.BlockSize = 1 + int(blockSize)
	cut := readTexts(t, folder, csvTop+body, options)
	if cut.err != nil && fault.KindOf(cut.err) != fault.KindData {
		t.Fatalf("%q: %v", body, cut.err)
	}
	if (cut.err == nil) != (whole.err == nil) || !slices.Equal(cut.rows, whole.rows) || !slices.Equal(cut.badLines, whole.badLines) {
		t.Fatalf("%q: small blocks give %v, one block %v", body, cut, whole)
	}
	for i := range cut.rows {
		for column, cell := range cut.rows[i].cells {
			cut.rows[i].cells[column] = strings.ReplaceAll(cell, "\r\n", "\n") // as the library does
		}
	}
	if want, ok := libraryRows(csvTop + body); ok && (len(cut.badLines) > 0 || !slices.Equal(cut.rows, want)) {
		t.Fatalf("%q gives %v, want %v", body, cut, want)
	}
}

func FuzzCSV(f *testing.F) {
	bodies := []string{"3,4", "\"x\ny\",\"\"\"\"\r\n5,6\r\n", "5\" pipe,1\n\"open,2\n", "1\n1,2,3\n\n,\n7,8,\n", "1,2\r3,4\r"}
	for _, body := range bodies {
		f.Add(body, uint8(2))
	}
	f.Fuzz(func(t *testing.T, body string, blockSize uint8) { checkCSV(t, t.TempDir(), body, blockSize) })
}

func TestCSVMatchesTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	folder := t.TempDir()
	for range 600 {
		cells := []string{"1", "22.5", "", "word", `"q"`, `""`, `"a,c"`, `"""x"""`, "\"two\nlines\""}[:1+random.IntN(9)]
		end := pick(random, "\n", "\r\n")
		var text []byte
		for range random.IntN(40) {
			text = fmt.Appendf(text, "%s,%s%s", pick(random, cells...), pick(random, cells...), end)
		}
		checkCSV(t, folder, damage(random, text, "\",\n\r x"), uint8(random.IntN(256)))
	}
}
