package readers

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"tsthin/internal/store/disk"
	"tsthin/internal/table"
	"tsthin/readers/discover"
	"tsthin/readers/infer"
)

// writeInputs writes a file for each content. They are named 0, 1 and so on.
func writeInputs(t *testing.T, folder string, contents ...string) []discover.Input {
	t.Helper()
	var paths []string
	for i, content := range contents {
		path := filepath.Join(folder, fmt.Sprint(i))
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
		paths = append(paths, path)
	}
	inputs, err := discover.Find(disk.Store{}, paths, nil)
	if err != nil {
		t.Fatal(err)
	}
	return inputs.Files
}

// textRow is a row's line, and its cells in the columns a and b.
type textRow struct {
	line  int64
	cells [2]string
}

// outcome is all that one reading of a file gave.
type outcome struct {
	rows     []textRow
	badLines []int64
	err      error
}

// readTexts reads the first two columns both from the batches and from the records, and fails if those differ.
func readTexts(t *testing.T, folder, content string, options Options) outcome {
	options.Store = disk.Store{}
	dataset, err := Open(t.Context(), writeInputs(t, folder, content), options)
	if err != nil {
		return outcome{err: err}
	}
	defer dataset.Close()
	input, err := dataset.Describe(t.Context(), infer.Needs{})
	if err != nil {
		return outcome{err: err}
	}
	// Whatever the cells look like, they are wanted as text.
	input.Schema.Columns[0].Kind = table.TextColumn
	input.Schema.Columns[1].Kind = table.TextColumn
	decoder := input.NewDecoder(true)
	var result outcome
	result.err = input.Scan(t.Context(), table.ReadPlan{Texts: []int{0, 1}}, nil, func(b *table.Batch) error {
		for i := range b.Len {
			var row table.Row
			b.CopyRow(&row, i)
			cells, _ := decoder.Cells(&row)
			own := textRow{line: row.Place.Line, cells: [2]string{string(b.Texts[0].At(i)), string(b.Texts[1].At(i))}}
			result.rows = append(result.rows, own)
			if own.cells != [2]string{string(cells[0].Text), string(cells[1].Text)} {
				return fmt.Errorf("line %d has the columns %q but the record %q", own.line, own.cells, row.Record)
			}
		}
		for _, bad := range b.Bad {
			result.badLines = append(result.badLines, bad.Place.Line)
		}
		return nil
	})
	return result
}

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

// damage now and then puts another byte in place of one.
func damage(random *rand.Rand, text []byte, alphabet string) string {
	for len(text) > 0 && random.IntN(3) == 0 {
		text[random.IntN(len(text))] = alphabet[random.IntN(len(alphabet))]
	}
	return string(text)
}

// describe opens the inputs for a job that needs the time and all values.
func describe(t *testing.T, inputs []discover.Input, options Options) *Table {
	t.Helper()
	options.Store = disk.Store{}
	dataset, err := Open(t.Context(), inputs, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(dataset.Close)
	input, err := dataset.Describe(t.Context(), infer.Needs{Time: table.TimeRequired, AllNumericColumns: true})
	if err != nil {
		t.Fatal(err)
	}
	return input
}
