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

// Probe takes the first rows as they come, if it finds none that meets --where.
func (s sample) Probe(ctx context.Context, columns []int, visit func(block infer.Block, row int)) error {
	tests := s.table.testsBeside(columns)
	rows, err := s.probe(ctx, columns, tests, visit)
	if err == nil && rows == 0 && len(tests) > 0 {
		_, err = s.probe(ctx, columns, nil, visit)
	}
	return err
}

// probe returns how many rows it has visited.
func (s sample) probe(ctx context.Context, columns []int, tests []*condition.Test, visit func(infer.Block, int)) (int, error) {
	d := s.table.dataset
	var rows, passed, size int
	var record []byte
	spec := scanSpec{plan: table.ReadPlan{Texts: columns}, tests: tests, limit: firstRows, skipsFilling: len(tests) == 0}
	var unitLines unitLineCheck
	err := s.table.scan(ctx, spec, func(b *blockBatch) error {
		if doubt := unitLines.doubtIn(b); doubt != nil {
			return doubt
		}
		for row := 0; row < b.block.Len() && rows < infer.ProbeRows && passed < maxProbedRows; row++ {
			if _, isMatch := slices.BinarySearch(b.Matches, int32(row)); isMatch || spec.skipsFilling {
				visit(sampledBlock{batch: b}, row)
				rows++
			}
			passed++
			if d.format.hasLines {
				record = b.AppendRecord(record[:0], row)
				size += len(record)
				d.longestRecord = max(d.longestRecord, len(record))
			}
		}
		if rows >= d.mode.enoughRows || passed >= maxProbedRows || size > maxProbeBytes {
			return table.ErrStop
		}
		return nil
	})
	return rows, err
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
		spec.tests = s.table.testsBeside(query.Columns)
	}
	return s.table.withSchema(schema).search(ctx, spec, func(b *blockBatch) bool { return visit(sampledBlock{batch: b}) })
}

// has reports whether an open file or its path gives a column.
func (p *part) has(column int) bool {
	return p.binding.columns[column] >= 0 || p.fromPath[column].Kind != table.Null
}

// search scans for evidence until visit has had enough. It ends early rather than read more of a pipe than is kept.
func (t *Table) search(ctx context.Context, spec scanSpec, visit func(*blockBatch) (enough bool)) error {
	spec.isSchemaSearch = true
	err := t.scan(ctx, spec, func(b *blockBatch) error {
		if visit(b) {
			return table.ErrStop
		}
		return nil
	})
	if errors.Is(err, source.ErrCap) {
		return nil
	}
	return err
}

// sampledBlock implements infer.Block.
type sampledBlock struct{ batch *blockBatch }

func (s sampledBlock) File() int                       { return int(s.batch.partIndex) }
func (s sampledBlock) Len() int                        { return s.batch.block.Len() }
func (s sampledBlock) Place(row int) table.Place       { return s.batch.Place(row) }
func (s sampledBlock) Cell(column, row int) table.Cell { return s.batch.cell(column, row) }
func (s sampledBlock) Texts(i int) *table.Texts        { return &s.batch.Texts[i] }

// greatestInFirstFile returns infer.Input.Greatest, or nil if that file has no statistics.
func (t *Table) greatestInFirstFile() func(column int) (greatest float64, isKnown bool) {
	at := slices.IndexFunc(t.parts, func(p part) bool { return p.file != nil })
	if at < 0 {
		return nil
	}
	first := &t.parts[at]
	file, hasStatistics := first.file.(fileWithStatistics)
	if !hasStatistics || file.Rows() == 0 {
		return nil
	}
	bounds := sync.OnceValue(file.BoundsOfColumns) // Most jobs never ask.
	return func(column int) (float64, bool) {
		own := first.binding.columns[column]
		if own < 0 {
			return 0, false
		}
		greatest := math.Inf(-1)
		areNumbers := true
		isTold := bounds()(own, func(_, bound table.Cell) {
			parsed, isNumber := number.Parse(bound.Text)
			areNumbers = areNumbers && isNumber
			greatest = max(greatest, parsed.Float)
		})
		return greatest, isTold && areNumbers && !math.IsNaN(greatest)
	}
}
