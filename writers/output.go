package writers

import (
	"context"
	"slices"

	"tsthin/internal/table"
	"tsthin/writers/csv"
	"tsthin/writers/internal/encode"
	"tsthin/writers/ndjson"
	"tsthin/writers/parquet"
)

type (
	// Schema describes the rows to write.
	Schema = encode.Schema
	// Encoded is encoded rows, end to end.
	Encoded = encode.Encoded
	// Encoder turns rows into bytes. Each goroutine needs its own.
	Encoder = encode.Encoder
	// VectorEncoder is an Encoder that has a quicker way for many rows at once.
	VectorEncoder = encode.VectorEncoder
	// Sealer is an Encoder that wants to see each finished Encoded before that is written.
	Sealer = encode.Sealer
)

// ErrTypeTooNarrow is what an Encoder returns for a cell that does not fit its column's type.
// The run has to start over, and the next attempt uses a wider type.
var ErrTypeTooNarrow = encode.ErrTypeTooNarrow

// target takes the encoded rows of a run. It is a single file or stream, or a folder of chunks.
type target interface {
	// begin drops what earlier attempts wrote.
	begin(a *Attempt) error
	write(rows, labels Encoded) error
	flush() error
	canRetract() bool
	commit() (notes []string, err error)
	abort()
}

// Output is the destination of a run. It outlasts the run's attempts, and is for one goroutine at a time.
type Output struct {
	// Inspector must be set before Begin, if the input has any content.
	Inspector Inspector

	options Options
	choice  formatChoice
	target  target
	types   *parquet.Types // as earlier attempts have widened them
	exists  bool
}

// Open claims the destination. beforeOutput, if not nil, is called before anything appears on stdout.
func Open(ctx context.Context, options Options, inputs []Input, beforeOutput func()) (*Output, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	o := &Output{options: options, types: new(parquet.Types)}
	if options.IsChunked() && !options.IsStdout() {
		chunks, err := openChunker(ctx, options, inputs)
		if err != nil {
			return nil, err
		}
		o.target = chunks
		o.exists = chunks.folder.HasResult()
		return o, nil
	}
	out, err := openOutlet(ctx, options, inputs, beforeOutput)
	if err != nil {
		return nil, err
	}
	o.target = &singleFile{outlet: out}
	o.exists = out.replacesFile()
	return o, nil
}

// Choose settles the output's format, given the input's. It returns the format in which each row is spelled,
// which for a JSON array is NDJSON.
func (o *Output) Choose(input table.Format) (table.Format, error) {
	choice, err := o.options.chooseFormat(input)
	o.choice = choice
	if choice.format == table.JSONArray {
		return table.NDJSON, err
	}
	return choice.format, err
}

// IsArray reports whether the format is a JSON array, whose brackets have to be written even for an input of zero bytes.
// Call it after Choose.
func (o *Output) IsArray() bool { return o.choice.format == table.JSONArray }

// ForgetTypes resets the Parquet types that earlier attempts widened. Call it when the next attempt writes other cells.
func (o *Output) ForgetTypes() { o.types = new(parquet.Types) }

// Exists reports whether a commit would replace a file, or the result in a folder.
func (o *Output) Exists() bool { return o.exists }

// CanRetract reports whether all that was written can be taken back.
func (o *Output) CanRetract() bool { return o.target.canRetract() }

// Abort leaves the destination as it was, unless the output is committed. It must always be called.
func (o *Output) Abort() { o.target.abort() }

// Attempt is one writing of the output. It ends with its Commit, or with the next Begin.
// NeedsCells, NeedsTimes, NewEncoder and AppendLabel may be called concurrently. The rest are for one goroutine at a time.
type Attempt struct {
	// SplitBy lists the columns whose cells go into the label of each row.
	SplitBy []int

	target    target
	format    encode.Format
	schema    Schema
	extension string
	planner   *planner // nil unless the output is a folder
}

// Begin starts an attempt, and drops what earlier ones wrote.
func (o *Output) Begin(schema Schema) (*Attempt, error) {
	a := &Attempt{target: o.target, schema: schema, extension: o.choice.extension(schema.Origin)}
	var err error
	if len(schema.Columns) > 0 {
		columns := table.Schema{Columns: slices.Concat(schema.Columns, schema.SplitOnly)}
		a.SplitBy, err = columns.Find("--split-by", o.options.SplitBy)
		if err != nil {
			return nil, err
		}
	}
	if chunks, isFolder := o.target.(*chunker); isFolder {
		a.planner, err = o.newPlanner(chunks.folder, a)
		if err != nil {
			return nil, err
		}
	}
	a.format, err = o.newFormat(a)
	if err != nil {
		return nil, err
	}
	return a, o.target.begin(a)
}

func (o *Output) newFormat(a *Attempt) (encode.Format, error) {
	switch o.choice.format {
	case table.NDJSON:
		return ndjson.New(a.schema, o.choice.compression)
	case table.JSONArray:
		return ndjson.NewArray(a.schema, o.choice.compression)
	case table.Parquet:
		return o.newParquet(a)
	}
	return csv.New(a.schema, o.choice.delimiter(a.schema.Origin), o.choice.compression), nil
}

func (o *Output) newParquet(a *Attempt) (encode.Format, error) {
	pinned, err := pinnedTypes(&table.Schema{Columns: a.schema.Columns}, o.options.Types)
	if err != nil {
		return nil, err
	}
	isSplitOnly := func(column int) bool { return column >= len(a.schema.Columns) }
	options := parquet.Options{
		Compression: o.choice.compression,
		Pinned:      pinned,
		Omitted:     slices.DeleteFunc(slices.Clone(a.SplitBy), isSplitOnly),
		Types:       o.types,
		Threads:     o.options.Threads,
		Budget:      o.options.Budget,
		Version:     o.options.Version,
		Unlimited:   a.planner == nil,
	}
	if a.planner != nil && a.planner.keptColumns != nil {
		return parquet.NewBeside(a.schema, options, a.planner.keptColumns)
	}
	return parquet.New(a.schema, options)
}

// NeedsCells is false if the encoders and labels use only the record of each row.
func (a *Attempt) NeedsCells() bool { return !a.format.Verbatim() || len(a.SplitBy) > 0 }

// NeedsTimes reports whether encoded rows must come with their times.
func (a *Attempt) NeedsTimes() bool { return a.planner != nil && a.schema.AppendTime != nil }

// NewEncoder returns an encoder for one goroutine.
func (a *Attempt) NewEncoder() Encoder { return a.format.NewEncoder() }

// Write takes encoded rows and, if the output is split, a label for each. The caller may reuse both afterwards.
func (a *Attempt) Write(rows, labels Encoded) error { return a.target.write(rows, labels) }

// Flush passes on what was written, for a reader who is waiting.
func (a *Attempt) Flush() error { return a.target.flush() }

// Commit completes the output. The notes say what a user might not expect of it.
func (a *Attempt) Commit() (notes []string, err error) { return a.target.commit() }
