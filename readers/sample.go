package readers

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"tsthin/internal/condition"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/readers/infer"
	"tsthin/readers/internal/source"
)

// maxProbeBytes cuts the probe short where rows are huge, so that it stays quick.
const maxProbeBytes = 32 << 20

// sample implements infer.Sample by scanning a table, which may be a draft.
type sample struct{ table *Table }

// maxProbedRows is how far a probe looks for rows that meet --where.
const maxProbedRows = 100 * infer.ProbeRows

// Probe visits the first rows that meet --where. If it finds none, it visits the first rows regardless of --where.
func (s sample) Probe(ctx context.Context, columns []int, visit func(block infer.Block, row int)) error {
	tests := s.table.testsForSampling(columns)
	rows, err := s.probe(ctx, columns, tests, visit)
	if err == nil && rows == 0 && len(tests) > 0 {
		_, err = s.probe(ctx, columns, nil, visit)
	}
	return err
}

// probe visits the first rows that meet some tests, and returns how many it has visited.
func (s sample) probe(ctx context.Context, columns []int, tests []*condition.Test, visit func(infer.Block, int)) (int, error) {
	d := s.table.dataset
	var visited, examined, recordBytes int
	var record []byte
	takesEveryRow := len(tests) == 0
	spec := scanSpec{plan: table.ReadPlan{Texts: columns}, tests: tests, limit: firstRows, skipsFilling: takesEveryRow}
	var unitLines unitLineCheck
	err := s.table.scan(ctx, spec, func(b *blockBatch) error {
		if doubt := unitLines.doubtIn(b); doubt != nil {
			return doubt
		}
		for row := 0; row < b.block.Len() && visited < infer.ProbeRows && examined < maxProbedRows; row++ {
			if _, isMatch := slices.BinarySearch(b.Matches, int32(row)); isMatch || takesEveryRow {
				visit(blockForInference{batch: b}, row)
				visited++
			}
			examined++
			if d.format.hasLines {
				record = b.AppendRecord(record[:0], row)
				recordBytes += len(record)
				d.longestRecord = max(d.longestRecord, len(record))
			}
		}
		if visited >= d.mode.enoughRows || examined >= maxProbedRows || recordBytes > maxProbeBytes {
			return table.ErrStop
		}
		return nil
	})
	return visited, err
}

func (s sample) Search(ctx context.Context, schema *infer.Schema, query infer.Query, visit func(infer.Block) bool) error {
	spec := scanSpec{plan: table.ReadPlan{Texts: query.Columns}}
	if query.FirstBlocks {
		spec.limit = firstBlockOfEachFile
	}
	if query.SkipsLacking {
		spec.includes = func(p *part) bool { return slices.ContainsFunc(query.Columns, p.has) }
	}
	if query.SkipsDropped {
		spec.tests = s.table.testsForSampling(query.Columns)
	}
	return s.table.withSchema(schema).search(ctx, spec, func(b *blockBatch) bool { return visit(blockForInference{batch: b}) })
}

// has reports whether a part, which must be open, gets a column from its file or from its path.
func (p *part) has(column int) bool {
	return p.binding.columns[column] >= 0 || p.fromPath[column].Kind != table.Null
}

// search scans until visit has had enough. It ends early, without an error,
// rather than read more of a pipe than can be read again.
func (t *Table) search(ctx context.Context, spec scanSpec, visit func(*blockBatch) (enough bool)) error {
	spec.isSchemaSearch = true
	err := t.scan(ctx, spec, func(b *blockBatch) error {
		if visit(b) {
			return table.ErrStop
		}
		return nil
	})
	// The only doubt that a search can meet is that a file's last record was half written. No output rests on the search,
	// and later scans leave that record out, since the file has grown (source.Source.TakesUnended).
	_, isDoubt := errors.AsType[*table.DoubtError](err)
	if isDoubt || errors.Is(err, source.ErrCopyLimit) {
		return nil
	}
	return err
}

// blockForInference implements infer.Block.
type blockForInference struct{ batch *blockBatch }

func (s blockForInference) File() int                       { return int(s.batch.partIndex) }
func (s blockForInference) Len() int                        { return s.batch.block.Len() }
func (s blockForInference) Place(row int) table.Place       { return s.batch.Place(row) }
func (s blockForInference) Cell(column, row int) table.Cell { return s.batch.cell(column, row) }
func (s blockForInference) Texts(i int) *table.Texts        { return &s.batch.Texts[i] }

// greatestInFirstFile returns the function for infer.Input.Greatest, or nil if the first open file has no statistics.
func (t *Table) greatestInFirstFile() func(column int) (greatest float64, isKnown bool) {
	firstOpen := slices.IndexFunc(t.parts, func(p part) bool { return p.file != nil })
	if firstOpen < 0 {
		return nil
	}
	first := &t.parts[firstOpen]
	file, hasStatistics := first.file.(fileWithStatistics)
	if !hasStatistics || file.Rows() == 0 {
		return nil
	}
	bounds := sync.OnceValue(file.BoundsOfColumns) // Most jobs never ask.
	return func(column int) (float64, bool) {
		fileColumn := first.binding.columns[column]
		if fileColumn < 0 {
			return 0, false
		}
		greatest := math.Inf(-1)
		areNumbers := true
		hasBounds := bounds()(fileColumn, func(_, bound table.Cell) {
			parsed, isNumber := number.Parse(bound.Text)
			areNumbers = areNumbers && isNumber
			greatest = max(greatest, parsed.Float)
		})
		return greatest, hasBounds && areNumbers && !math.IsNaN(greatest)
	}
}
