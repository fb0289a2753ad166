package readers

import (
	"context"

	"tsthin/internal/table"
)

// File is one input of a table, as a catalog needs to know it.
type File struct {
	Number  int            // among the files given to Open
	Columns []table.Column // as an index records them; files share this slice

	table     *Table
	partIndex int
}

// Files lists the inputs that are open and have content.
func (t *Table) Files() []File {
	var files []File
	columns := map[*binding][]table.Column{}
	for i, p := range t.parts {
		if p.file == nil {
			continue
		}
		if columns[p.binding] == nil {
			columns[p.binding] = t.columnFacts(p.binding)
		}
		files = append(files, File{Number: p.number, Columns: columns[p.binding], table: t, partIndex: i})
	}
	return files
}

// HoldsAny reports whether the file itself, rather than its path, has any of the table's columns.
func (f File) HoldsAny(columns []int) bool {
	return len(f.table.parts[f.partIndex].binding.fileColumns(columns)) > 0
}

// Statistics returns the file's rows, and ranges that together just cover its times.
// It is false if only a scan can tell those.
func (f File) Statistics() (rows int64, times []table.Range, ok bool) {
	t := f.table
	p := &t.parts[f.partIndex]
	file, hasStatistics := p.file.(fileWithStatistics)
	own := p.binding.fileColumns(t.Schema.TimeColumns)
	if !hasStatistics || len(t.Schema.TimeColumns) != 1 || len(own) != 1 || t.TimesLackYear() {
		return 0, nil, false
	}
	parser := timeParser{schema: t.inferred}
	allSound := true
	told := file.Bounds(own[0], func(least, greatest table.Cell) {
		bounds, isSound := parser.bounds(least, greatest, t.inferred.Marks[f.partIndex])
		times = append(times, bounds)
		allSound = allSound && isSound
	})
	if !told || !allSound {
		return 0, nil, false
	}
	return file.Rows(), times, true
}

// TimesLackYear reports a time format without a year. A file's times then depend on the files before it.
func (t *Table) TimesLackYear() bool { return t.inferred.Time.LacksYear }

// ScanFiles is Scan for the files whose Number is wanted, and says which of them each batch is from.
// It watches no column that the plan does not ask for.
func (t *Table) ScanFiles(
	ctx context.Context, plan table.ReadPlan, wanted func(number int) bool, consume func(number int, batch *table.Batch) error,
) error {
	spec := scanSpec{plan: plan, includes: func(p *part) bool { return wanted(p.number) }}
	doubts := t.newDoubtWatch(&plan)
	return t.scan(ctx, spec, func(b *blockBatch) error {
		doubts.check(b)
		return consume(b.part.number, &b.Batch)
	})
}
