// Package tabletest makes batches from plain rows, for the tests of the packages that take batches.
package tabletest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"

	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/turns"
)

// Row is a test row, with one key, one number and one text. Its Line identifies it.
type Row struct {
	Line  int64 // from 1
	Key   string
	Time  int64
	Value number.Number
	Text  string // empty for a null
}

// Record is what the row's source gives as its record.
func (r Row) Record() string { return fmt.Sprintf("line %d%*s", r.Line, r.Line%7, "") }

// NewRows returns count rows with rising times, spread over a number of series.
// The series take turns up to a random row, and come in random order after it.
func NewRows(random *rand.Rand, count, series int) []Row {
	rows := make([]Row, count)
	inTurn := random.IntN(2 * (count + 1))
	keyFormat := []string{"%d", "pump-%03d", "a key that is longer than most %d", "%070d"}[random.IntN(4)]
	for i := range rows {
		seriesNumber := random.IntN(series)
		if i < inTurn {
			seriesNumber = i % series
		}
		rows[i] = Row{Line: int64(i + 1), Key: fmt.Sprintf(keyFormat, seriesNumber), Time: int64(10 * i)}
		rows[i].Value.Float = float64(random.IntN(100))
		switch random.IntN(200) {
		case 0:
			rows[i].Key = ""
		case 1:
			rows[i].Value = number.Number{Float: 1 << 60, Residual: -3}
		case 2:
			rows[i].Text = fmt.Sprintf("%0200d", i)
		}
	}
	return rows
}

// NewBatch returns the rows as a reader gives them. Their positions are their lines.
func NewBatch(rows []Row) *table.Batch {
	buffer := new(table.RowBuffer)
	buffer.Reset(1, 1)
	keys := table.Texts{}
	var block []byte
	for _, row := range rows {
		block = append(block, row.Key...)
	}
	keys.Reset(len(rows), block)
	end := uint32(0)
	for i, row := range rows {
		keys.Spans[i] = table.Span{}
		if row.Key != "" {
			keys.Spans[i] = table.Span{Start: end, End: end + uint32(len(row.Key))}
			end = keys.Spans[i].End
		}
		buffer.Times = append(buffer.Times, row.Time)
		buffer.Numbers[0].Push(row.Value)
		buffer.Texts[0].Push([]byte(row.Text), row.Text == "")
		buffer.Records = append(buffer.Records, row.Record()...)
		buffer.EndRow(row.Line, table.Place{Line: row.Line})
	}
	b := &table.Batch{Rows: buffer.Rows, Keys: []table.Texts{keys}}
	b.Batch = b
	// Clearing the buffers exposes any use of the batch after its last reference is released.
	b.Recycle = func() {
		clear(block)
		clear(buffer.Records)
	}
	return b
}

// RowAt reads the i-th row of a batch back. It panics if the record is not the row's.
func RowAt(b *table.Batch, i int) Row {
	row := Row{
		Line: b.Place(i).Line, Key: string(b.Keys[0].At(int(b.Index[i]))), Time: b.Times[i],
		Value: b.Numbers[0].At(i), Text: string(b.Texts[0].At(i)),
	}
	if record := string(b.AppendRecord(nil, i)); record != row.Record() {
		panic(fmt.Sprintf("line %d has the record %q", row.Line, record))
	}
	return row
}

// Input is rows that can be scanned as a reader's are.
type Input struct {
	Rows      []Row
	BatchSize int
}

// Scan prepares the batches in parallel, and hands them to consume in order.
func (in Input) Scan(newPreparer func() table.Preparer, consume func(*table.Batch) error) error {
	queue := turns.NewQueue(4)
	var working sync.WaitGroup
	for from := 0; from < len(in.Rows); from += in.BatchSize {
		turn, isOpen := queue.Take()
		if !isOpen {
			break
		}
		prepare := newPreparer()
		working.Go(func() {
			b := NewBatch(in.Rows[from:min(from+in.BatchSize, len(in.Rows))])
			prepare(b)
			turn.Finish(func() error {
				b.Retain()
				defer b.Release()
				return consume(b)
			})
		})
	}
	working.Wait()
	if err := queue.Drain(); !errors.Is(err, table.ErrStop) {
		return err
	}
	return nil
}
