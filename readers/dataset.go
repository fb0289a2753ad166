package readers

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"tsthin/internal/store"
	"tsthin/internal/table"
	"tsthin/readers/discover"
	"tsthin/readers/infer"
	"tsthin/readers/internal/format"
	"tsthin/readers/internal/source"
	"tsthin/readers/internal/text"
)

// Dataset is the opened inputs, and all that has been learnt about them. It owns the copies of pipes until Close.
//
// Only one goroutine at a time may call its methods, or those of its tables that read the input.
type Dataset struct {
	options  Options
	mode     mode
	settings *source.Settings
	formats  map[table.Format]*inputFormat
	// concurrency is how many files should be read at once, so that their round trips overlap. It is 1 if all are local.
	concurrency int

	inputs    []input          // those that have content or are pruned, in input order
	sources   []*source.Source // all that were opened, including the empty ones
	format    *inputFormat     // nil while no input has content
	firstPath string           // of the input that set the format

	// The rest is learnt from reading, and carries over from one Table to the next.
	learned          *infer.Learned
	keepsUnitRows    bool // the lines that looked like units have proved to be data
	hasSearchedKeys  bool // see searchKeys
	hasSearchedWords bool // see searchRareNumbers
	repeatedLines    int64
	longestRecord    int // the size of the longest record in the probe
	probedRecords    int // the rows and bad rows that the probe for keys met
	isEmptyArray     bool
}

// input is one of the files given to Open.
type input struct {
	discover.Input
	number int            // its index among the files given to Open
	file   format.File    // nil while it is pruned or spared
	source *source.Source // the bytes of file; nil whenever file is
	// isSpared says that the input's key=value folders fail --where. Such an input is not opened, and adds only the columns
	// of its folders to the table.
	isSpared bool
}

// Open reads the start of each file that is neither pruned nor spared, to find its format and its header.
// The caller must close the Dataset.
func Open(ctx context.Context, files []discover.Input, options Options) (*Dataset, error) {
	options.BlockSize = cmp.Or(options.BlockSize, text.BlockSize)
	options.Progress = cmp.Or(options.Progress, new(atomic.Int64))
	d := &Dataset{
		options: options,
		mode:    modeOf(&options),
		formats: newFormats(&options),
		learned: infer.NewLearned(),
		settings: &source.Settings{
			Store:    options.Store,
			FS:       options.FS,
			TempDir:  options.TempDir,
			Encoding: options.Encoding,
			Live:     options.Live,
			Progress: options.Progress,
			Budget:   options.Budget,
		},
	}
	inputs := make([]input, len(files))
	for i, file := range files {
		inputs[i] = input{Input: file, number: i}
		d.concurrency = max(d.concurrency, options.Store.Concurrency(file.Path))
	}
	spareFolders(inputs, &d.options)
	err := d.openAll(ctx, inputs)
	if err == nil {
		err = d.openUntilHeaderIsKnown(ctx)
	}
	if err == nil {
		err = d.openUntilKeysAreKnown(ctx)
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// Close drops the copies of pipes.
func (d *Dataset) Close() {
	for _, src := range d.sources {
		src.Close()
	}
}

// IsEmpty reports whether the inputs lack even a header. Describe must not be called on an empty dataset.
func (d *Dataset) IsEmpty() bool { return d.format == nil || d.isEmptyArray }

// IsEmptyArray reports whether the inputs are JSON arrays without elements. Those are valid, but name no columns.
func (d *Dataset) IsEmptyArray() bool { return d.isEmptyArray }

// openUntilHeaderIsKnown opens pruned or spared files until one has content, since a table needs a header even if it has
// no wanted rows. It tries the pruned files first.
func (d *Dataset) openUntilHeaderIsKnown(ctx context.Context) error {
	for d.IsEmpty() && len(d.inputs) > 0 {
		i := max(slices.IndexFunc(d.inputs, func(in input) bool { return !in.isSpared }), 0)
		if err := d.openSkipped(ctx, i); err != nil {
			return err
		}
	}
	return nil
}

// openUntilKeysAreKnown opens pruned or spared JSON arrays until one has an element, since [] names no columns.
// If none has, it sets isEmptyArray.
func (d *Dataset) openUntilKeysAreKnown(ctx context.Context) error {
	for d.format != nil && d.format.marksItsEnd && d.probedRecords == 0 {
		i := slices.IndexFunc(d.inputs, func(in input) bool { return in.file == nil })
		if i < 0 {
			d.isEmptyArray = true
			return nil
		}
		if err := d.openSkipped(ctx, i); err != nil {
			return err
		}
	}
	return nil
}

// openSkipped opens the i-th input although it was pruned or spared. If it proves empty, it is removed from d.inputs.
func (d *Dataset) openSkipped(ctx context.Context, i int) error {
	d.inputs[i].isSpared = false
	d.inputs[i].Pruned = nil
	return d.openAll(ctx, d.inputs)
}

// Format returns the format of the inputs. It is empty if none has content.
func (d *Dataset) Format() table.Format {
	if d.format == nil {
		return ""
	}
	return d.format.name
}

// Size returns the bytes that one scan reads, or -1 if there is a pipe.
func (d *Dataset) Size() int64 {
	var size int64
	// d.sources would not do: it also has the empty files, which are opened as pipes and then never read.
	for _, in := range d.inputs {
		if in.source == nil {
			continue
		}
		if in.source.IsPipe() {
			return -1
		}
		size += in.source.Size()
	}
	return size
}

func (d *Dataset) hasPipe() bool { return d.Size() < 0 }

// DroppedLines counts the title, comment and unit lines.
func (d *Dataset) DroppedLines() int64 {
	var lines int64
	for _, in := range d.inputs {
		if top, hasExtraLines := in.file.(fileWithExtraLines); hasExtraLines {
			lines += int64(top.Dropped())
		}
	}
	return lines
}

// RepeatedLines counts the lines from the top of a file that the latest Scan met again among its rows.
func (d *Dataset) RepeatedLines() int64 { return d.repeatedLines }

// Rewindable reports whether all inputs can still be read from their start.
func (d *Dataset) Rewindable() bool { return d.WhyNotRewindable() == "" }

// WhyNotRewindable says why the input cannot be read again, for an error message. It is empty if the dataset is rewindable.
func (d *Dataset) WhyNotRewindable() string {
	switch {
	case d.mode.isLive:
		return "--stream cannot start over"
	case slices.ContainsFunc(d.sources, func(src *source.Source) bool { return !src.Rewindable() }):
		return "the run cannot start over after 1 GiB of a pipe"
	}
	return ""
}

// CopyWholePipes lifts the cap on the copies of pipes.
func (d *Dataset) CopyWholePipes() {
	for _, src := range d.sources {
		src.CopyAll()
	}
}

// StopCopyingPipes ends the copying of pipes. Only one more scan can follow.
func (d *Dataset) StopCopyingPipes() {
	for _, src := range d.sources {
		src.StopCopying()
	}
}

// Threads returns how many threads a job should use. That is fewer than Options.Threads if the probe has met records so long
// that the budget cannot hold each thread's copies of them.
func (d *Dataset) Threads() int {
	threads := max(d.options.Threads, 1)
	if d.options.Budget == nil {
		return threads
	}
	return min(threads, text.ThreadsFor(d.longestRecord, d.options.Budget.Limit))
}

// spareMemory is the part of the budget that nobody holds just now.
func (d *Dataset) spareMemory() int64 {
	if d.options.Budget == nil {
		return 0
	}
	return d.options.Budget.Spare()
}

// verify fails if an input was replaced or cut short since it was found. Growth is harmless, unless it shows that
// a last record was read half written. verify then returns a doubt, so that the job starts over without that record.
func (d *Dataset) verify() error {
	const filesPerTask = 64 // Checking one file is too little work to be worth handing to a goroutine.
	tasks := slices.Collect(slices.Chunk(d.sources, filesPerTask))
	return store.ForEach(len(tasks), d.fileWorkers(), func(i int) error { return verifyEach(tasks[i]) })
}

func verifyEach(sources []*source.Source) error {
	for _, src := range sources {
		err := src.Verify()
		if errors.Is(err, source.ErrGrew) {
			return &table.DoubtError{Topic: table.LastRecord, Value: src.Name}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
