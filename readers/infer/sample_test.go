package infer

import (
	"context"
	"strings"
	"testing"

	"tsthin/internal/table"
)

// fakeSample holds a block for each file. Its probe is the first probeRows rows of the first file.
type fakeSample struct {
	files     []fakeBlock
	probeRows int
}

type fakeBlock struct {
	file  int
	rows  [][]string
	texts []table.Texts
}

func (b *fakeBlock) File() int                { return b.file }
func (b *fakeBlock) Len() int                 { return len(b.rows) }
func (b *fakeBlock) Texts(i int) *table.Texts { return &b.texts[i] }

func (b *fakeBlock) Place(row int) table.Place {
	return table.Place{Part: int32(b.file), Line: int64(row)}
}

// Cell takes a cell in quotes for a JSON string.
func (b *fakeBlock) Cell(column, row int) table.Cell {
	text := b.rows[row][column]
	switch {
	case text == "":
		return table.Cell{}
	case text[0] == '"':
		return table.Cell{Kind: table.String, Text: []byte(strings.Trim(text, `"`))}
	}
	return table.Cell{Kind: table.Untyped, Text: []byte(text)}
}

func (b *fakeBlock) fill(columns []int) {
	b.texts = make([]table.Texts, len(columns))
	for i, column := range columns {
		b.texts[i].Reset(0, nil)
		for row := range b.rows {
			cell := b.Cell(column, row)
			b.texts[i].Push(cell.Text, cell.Kind == table.Null)
		}
	}
}

func (s *fakeSample) Probe(_ context.Context, _ []int, visit func(Block, int)) error {
	for row := range min(s.probeRows, s.files[0].Len()) {
		visit(&s.files[0], row)
	}
	return nil
}

func (s *fakeSample) Search(_ context.Context, _ *Schema, query Query, visit func(Block) bool) error {
	for _, block := range s.files {
		block.fill(query.Columns)
		if visit(&block) {
			break
		}
	}
	return nil
}

// example is the arguments of Infer. Tests change them between calls.
type example struct {
	sample  *fakeSample
	input   Input
	flags   Flags
	needs   Needs
	learned *Learned
}

// newExample takes a header and the rows of each file, with ; between cells and | between rows.
func newExample(header string, files ...string) *example {
	e := &example{sample: &fakeSample{probeRows: ProbeRows}, learned: NewLearned()}
	e.input = Input{Sample: e.sample, IsDelimited: true}
	for name := range strings.SplitSeq(header, ";") {
		e.input.Columns = append(e.input.Columns, table.Column{Name: name})
	}
	e.input.FileColumnCount = len(e.input.Columns)
	for i, content := range files {
		block := fakeBlock{file: i}
		for row := range strings.SplitSeq(content, "|") {
			block.rows = append(block.rows, strings.Split(row, ";"))
		}
		e.sample.files = append(e.sample.files, block)
		e.input.Delimiters = append(e.input.Delimiters, ';')
	}
	return e
}

// timed is newExample for a job that needs the time.
func timed(header string, files ...string) *example {
	e := newExample(header, files...)
	e.needs.Time = table.TimeRequired
	return e
}

func (e *example) try(t *testing.T) (*Schema, error) {
	return Infer(t.Context(), e.input, e.flags, e.needs, e.learned)
}

func (e *example) infer(t *testing.T) *Schema {
	t.Helper()
	schema, err := e.try(t)
	if err != nil {
		t.Fatal(err)
	}
	return schema
}
