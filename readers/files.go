package readers

import (
	"context"

	"tsthin/internal/table"
)

// File is one input of a table, as a catalog needs to know it.
type File struct {
	Number  int            // among the files given to Open
	Columns []table.Column // as an index records them; shared between files, so never changed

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

// Statistics returns a file's number of rows and the range of times in each row group, as its footer tells them.
// ok is false if only a scan can tell.
func (f File) Statistics() (rows int64, times []table.Range, ok bool) {
	t := f.table
	p := &t.parts[f.partIndex]
	file, hasStatistics := p.file.(fileWithStatistics)
	timeColumns := p.binding.fileColumns(t.Schema.TimeColumns)
	if !hasStatistics || len(t.Schema.TimeColumns) != 1 || len(timeColumns) != 1 || t.TimesLackYear() {
		return 0, nil, false
	}
	parser := timeParser{schema: t.inferred}
	areAllTrusted := true
	hasBounds := file.Bounds(timeColumns[0], func(least, greatest table.Cell) {
		bounds, isTrusted := parser.bounds(least, greatest, t.inferred.Marks[f.partIndex])
		times = append(times, bounds)
		areAllTrusted = areAllTrusted && isTrusted
	})
	if !hasBounds || !areAllTrusted {
		return 0, nil, false
	}
	return file.Rows(), times, true
}

// TimesLackYear reports whether the time format has no year. A file's times then depend on the files before it.
func (t *Table) TimesLackYear() bool { return t.inferred.Time.LacksYear }

// ScanFiles is like Scan, but reads only the files whose Number is wanted, and tells consume which file each batch is from.
// It applies no --where, and does not watch columns of words for numbers.
func (t *Table) ScanFiles(
	ctx context.Context, plan table.ReadPlan, wanted func(number int) bool, consume func(number int, batch *table.Batch) error,
) error {
	if err := t.yearDoubt(&plan); err != nil {
		return err
	}
	spec := scanSpec{plan: plan, includes: func(p *part) bool { return wanted(p.number) }}
	doubts := t.newDoubtWatch(&plan)
	return t.scan(ctx, spec, func(b *blockBatch) error {
		doubts.check(b)
		return consume(b.part.number, &b.Batch)
	})
}
