package pipeline

import (
	"context"
	"crypto/sha256"
	"errors"
	"time"

	"tsthin/commands/internal/pipeline/layout"
	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/readers"
	"tsthin/readers/discover"
	"tsthin/readers/infer"
	"tsthin/writers"
)

// inspector reads chunks back from the output folder, so that the output can decide whether new chunks
// may join or replace the old ones. It implements writers.Inspector.
type inspector struct {
	ctx     context.Context
	options *Options
	layout  *layout.Layout
	schema  writers.Schema // of this run's output
	periods *periods       // nil without --split-every
}

// chunkTable is some chunks as one table. It has to be closed.
type chunkTable struct {
	*readers.Dataset
	*readers.Table
}

// open opens chunks as one table. Folders such as device=a add no columns to it. The options say how to read the time.
func (i inspector) open(paths []string, dialect writers.Dialect, options readers.Options) (*chunkTable, error) {
	var inputs []discover.Input
	for _, path := range paths {
		info, err := i.options.Write.Store.Stat(path)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, discover.Input{Path: path, Info: info})
	}
	options.Format = dialect.Format
	options.Delimiter = dialect.Delimiter
	options.NoHeader = dialect.Headless
	options.Skip = new(0)
	options.Threads = i.options.Read.Threads
	options.Store = i.options.Write.Store
	options.FS = i.options.Read.FS
	options.TempDir = i.options.Read.TempDir
	dataset, err := readers.Open(i.ctx, inputs, options)
	if err != nil {
		return nil, err
	}
	if dataset.IsEmpty() {
		dataset.Close()
		return nil, fault.Data(paths[0] + " is empty")
	}
	needs := infer.Needs{Time: table.TimeRequired}
	if options.NoTime {
		needs.Time = table.TimeUnused
	}
	described, err := dataset.DescribeAll(i.ctx, needs)
	if err != nil {
		dataset.Close()
		return nil, err
	}
	return &chunkTable{Dataset: dataset, Table: described}, nil
}

// uninterpreted are the options for reading chunks without their times. The decimal mark is fixed, so nothing has to be guessed.
var uninterpreted = readers.Options{Flags: infer.Flags{NoTime: true, Decimal: number.Point}}

// scan calls visit for each batch of the chunks. It fails at the first bad row, and cannot start over after a doubt.
func (i inspector) scan(chunks *chunkTable, plan table.ReadPlan, visit func(*table.Batch) error) error {
	return chunks.Scan(i.ctx, plan, nil, func(b *table.Batch) error {
		switch {
		case len(b.Bad) == 0:
			return visit(b)
		case b.Bad[0].Doubt != nil:
			return chunks.Unsettled(b.Bad[0].Doubt, "a chunk is read only once")
		}
		return fault.Data(chunks.SpellPlace(b.Bad[0].Place) + ": " + b.Bad[0].Problem)
	})
}

func (i inspector) Columns(paths []string, dialect writers.Dialect) ([]table.Column, error) {
	chunks, err := i.open(paths, dialect, uninterpreted)
	if err != nil {
		return nil, err
	}
	defer chunks.Close()
	return chunks.Schema.Columns, nil
}

func (i inspector) Digest(paths []string, dialect writers.Dialect) ([sha256.Size]byte, error) {
	chunks, err := i.open(paths, dialect, uninterpreted)
	if err != nil {
		return [sha256.Size]byte{}, err
	}
	defer chunks.Close()
	hash := sha256.New()
	var record, framed []byte
	err = i.scan(chunks, table.ReadPlan{Recorded: chunks.Schema.All()}, func(b *table.Batch) error {
		for row := range b.Len {
			record = b.Source.AppendRecord(record[:0], row)
			framed = table.PackBytes(framed[:0], record)
			hash.Write(framed)
		}
		return nil
	})
	return [sha256.Size]byte(hash.Sum(nil)), err
}

var errOtherPeriod = errors.New("a row lies in another period")

// IsPeriod reports whether one of this run's periods starts at a clock reading, and holds all rows of the chunk at path.
// If the times in the chunk cannot be read, the clock reading alone decides.
func (i inspector) IsPeriod(start time.Time, path string, dialect writers.Dialect) (bool, error) {
	if !i.periods.startsPeriodHolding(start, nil) {
		return false, nil
	}
	err := i.checkTimesInPeriod(start, path, dialect)
	kind := fault.KindOf(err)
	areTimesUnreadable := kind == fault.KindUsage || kind == fault.KindData
	switch {
	case errors.Is(err, errOtherPeriod):
		return false, nil
	case err == nil || areTimesUnreadable:
		return true, nil
	}
	return false, err
}

// checkTimesInPeriod returns errOtherPeriod if a row of the chunk lies outside the period that begins at start.
func (i inspector) checkTimesInPeriod(start time.Time, path string, dialect writers.Dialect) error {
	if i.layout.Kind == layout.Windows && !i.layout.TimedWindows {
		return nil // Such a chunk has window numbers instead of times.
	}
	chunks, err := i.open([]string{path}, dialect, i.timeOptions())
	if err != nil {
		return err
	}
	defer chunks.Close()
	chunkPeriods, err := newPeriods(i.options.SplitEvery, chunks.Schema.Axis)
	if err != nil {
		return err
	}
	return i.scan(chunks, table.ReadPlan{Time: table.TimeRequired}, func(b *table.Batch) error {
		if !chunkPeriods.startsPeriodHolding(start, b.Times) {
			return errOtherPeriod
		}
		return nil
	})
}

// timeOptions returns the options for reading the times of a chunk, assuming that it was written as this run writes.
func (i inspector) timeOptions() readers.Options {
	inputSchema := i.layout.Input
	read := i.options.Read
	options := readers.Options{
		Flags:     infer.Flags{Time: []string{i.schema.Columns[0].Name}, Zone: read.Zone, InputZone: read.InputZone},
		Ambiguous: readers.Earlier,
	}
	if inputSchema.Axis.Numeric {
		options.TimeUnit = inputSchema.Axis.Unit
		options.TimeFlags = i.options.Read.TimeFlags
	}
	// A time in three or more columns, such as Year,Month,Day, stays in those columns in every output format.
	keepsTimeColumns := i.schema.Native || len(inputSchema.TimeColumns) > 2
	switch {
	case i.schema.HasRecords && inputSchema.Cadence != nil:
		options.Time = []string{table.AddedTime}
		options.StartsWithTime = true
	case i.schema.HasRecords && keepsTimeColumns:
		options.Time = inputSchema.Names(inputSchema.TimeColumns)
		options.TimeFormat = i.options.Read.TimeFormat
		options.DateOrder = inputSchema.DateOrder
	case i.schema.HasRecords:
		options.Time = []string{inputSchema.TimeName()}
	}
	return options
}
