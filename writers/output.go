package writers

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"tsthin/internal/fault"
	"tsthin/internal/fsys"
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
)

// ErrOutgrown is an Encoder's way to say that the run has to start over with the wider types that it has noted.
var ErrOutgrown = encode.ErrOutgrown

// target is a stream, a file or a folder of chunks.
type target interface {
	begin(a *Attempt) error
	write(rows, labels Encoded) error
	flush() error
	canRetract() bool
	commit() (notes []string, err error)
	Abort()
}

// Output is the destination of a run. It outlasts the run's attempts.
type Output struct {
	// Inspector must be set before Begin, if the input has any content.
	Inspector Inspector

	options Options
	choice  choice
	target  target
	types   *parquet.Types
	exists  bool
}

// Open claims the destination. showing is called before anything appears on stdout.
func Open(ctx context.Context, options Options, inputs []Input, showing func()) (*Output, error) {
	o := &Output{options: options, types: new(parquet.Types)}
	if fsys.IsURL(options.Path) {
		return nil, fault.Usage(fmt.Sprintf("the output %s is a URL, but tsthin writes only local files; write there and copy, or start the path with ./", options.Path))
	}
	if _, err := options.choose(""); err != nil && (options.Format != "" || options.Live) {
		return nil, err
	}
	stdout, _ := options.Stdout.Stat()
	toStream := &stream{ctx: ctx, file: options.FS.Wrap(options.Stdout), name: "stdout", limit: StdoutCap, before: showing}
	if options.Live {
		toStream.limit = 0
	}
	if options.IsStdout() {
		o.target = &single{outlet: toStream}
		return o, RefuseOverlap("", stdout, inputs)
	}
	existing, err := options.FS.Stat(options.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !options.IsChunked() {
		return nil, cannotWrite(options.Path, err)
	}
	if err := RefuseOverlap(options.Path, existing, inputs); err != nil {
		return nil, err
	}
	switch {
	case options.IsChunked():
		var folder *chunker
		if folder, err = openFolder(ctx, options, inputs); err != nil {
			return nil, err
		}
		o.target = folder
		o.exists = folder.hasResult
	case existing != nil && existing.IsDir():
		err = fault.Usage(fmt.Sprintf("-o %s is a folder; name a file, or write chunks with -o %s/", options.Path, options.Path))
	case existing != nil && os.SameFile(existing, stdout) && strings.HasPrefix(options.Path, "/dev/"):
		o.target, err = &single{outlet: toStream}, nil
	case existing != nil && !existing.Mode().IsRegular():
		toStream.name, toStream.owned = options.Path, true
		toStream.file, err = fsys.Interruptible(ctx, func() (*fsys.File, error) { return options.FS.OpenFile(options.Path, os.O_WRONLY, 0) })
		o.target, err = &single{outlet: toStream}, cannotWrite(options.Path, err)
	default:
		var file *AtomicFile
		file, err = Create(options.FS, options.Path)
		o.target = &single{outlet: replacement{file}}
		o.exists = existing != nil
	}
	return o, err
}

// Choose settles the format, given the input's, and returns it.
func (o *Output) Choose(input table.Format) (_ table.Format, err error) {
	o.choice, err = o.options.choose(input)
	return o.choice.format, err
}

// ForgetTypes is for when the cells that widened them are no longer the output's.
func (o *Output) ForgetTypes() { o.types = new(parquet.Types) }

// Exists reports whether a commit would replace a file, or the result in a folder.
func (o *Output) Exists() bool { return o.exists }

// CanRetract reports whether all that was written can be taken back.
func (o *Output) CanRetract() bool { return o.target.canRetract() }

// Abort leaves the destination as it was, unless the output is committed. It must always be called.
func (o *Output) Abort() { o.target.Abort() }

// Attempt is one writing of the output.
type Attempt struct {
	// SplitBy lists the columns whose cells go into the label of each row.
	SplitBy []int

	target     target
	format     encode.Format
	shape      Schema
	extension  string
	succession *succession // nil unless the output is a folder
}

// Begin drops what earlier attempts wrote.
func (o *Output) Begin(shape Schema) (a *Attempt, err error) {
	a = &Attempt{target: o.target, shape: shape, extension: o.choice.extension(shape.Origin)}
	schema := table.Schema{Columns: shape.Columns}
	if len(shape.Columns) > 0 {
		if a.SplitBy, err = schema.Find("--split-by", o.options.SplitBy); err != nil {
			return nil, err
		}
	}
	if chunks, isFolder := o.target.(*chunker); isFolder {
		if a.succession, err = o.newSuccession(chunks.folder, a); err != nil {
			return nil, err
		}
	}
	switch o.choice.format {
	case table.NDJSON:
		a.format, err = ndjson.New(shape, o.choice.compression)
	case table.Parquet:
		a.format, err = o.newParquet(a)
	default:
		a.format = csv.New(shape, o.choice.delimiter(shape.Origin), o.choice.compression)
	}
	if err != nil {
		return nil, err
	}
	return a, o.target.begin(a)
}

func (o *Output) newParquet(a *Attempt) (encode.Format, error) {
	pinned, err := pinnedTypes(&table.Schema{Columns: a.shape.Columns}, o.options.Types)
	if err != nil {
		return nil, err
	}
	options := parquet.Options{Compression: o.choice.compression, Pinned: pinned, Omitted: a.SplitBy, Types: o.types, Threads: o.options.Threads}
	if a.succession != nil && a.succession.keptColumns != nil {
		return parquet.NewBeside(a.shape, options, a.succession.keptColumns)
	}
	return parquet.New(a.shape, options)
}

func pinnedTypes(schema *table.Schema, arguments []string) (map[int]parquet.Type, error) {
	pinned := map[int]parquet.Type{}
	for _, argument := range arguments {
		for rest := argument; rest != "" && len(schema.Columns) > 0; {
			names, typeName, more := cutPin(rest)
			if typeName == "" {
				return nil, fault.Usage(fmt.Sprintf("--type %s must be COL=int, COL=float, COL=bool or COL=string", fault.Quote(argument)))
			}
			columns, err := schema.Find("--type", []string{names})
			if err != nil {
				return nil, err
			}
			for _, column := range columns {
				pinned[column] = parquet.TypeNames[typeName]
			}
			rest = more
		}
	}
	return pinned, nil
}

// cutPin takes the first NAME=TYPE off a list of them. Names may hold commas and equals signs.
func cutPin(list string) (names, typeName, rest string) {
	for at := range list {
		if list[at] != '=' {
			continue
		}
		if typeName, rest, _ = strings.Cut(list[at+1:], ","); parquet.TypeNames[typeName] != 0 {
			return list[:at], typeName, rest
		}
	}
	return "", "", ""
}

// NeedsCells is false if the encoders and labels need records alone.
func (a *Attempt) NeedsCells() bool { return !a.format.Verbatim() || len(a.SplitBy) > 0 }

// NewEncoder returns an encoder for one goroutine.
func (a *Attempt) NewEncoder() Encoder { return a.format.NewEncoder() }

// Write takes encoded rows and, if the output is split, a label for each.
func (a *Attempt) Write(rows, labels Encoded) error { return a.target.write(rows, labels) }

// Flush passes on what was written.
func (a *Attempt) Flush() error { return a.target.flush() }

// Commit completes the output. The notes say what a user might not expect of it.
func (a *Attempt) Commit() (notes []string, err error) { return a.target.commit() }

// Deliver writes what is no table, by the same rules as a single output.
func Deliver(ctx context.Context, options Options, inputs []Input, content []byte) error {
	if options.IsChunked() {
		return fault.Usage(fmt.Sprintf("%s is a folder; name a file", options.Path))
	}
	o, err := Open(ctx, options, inputs, nil)
	if err != nil {
		return err
	}
	defer o.Abort()
	file, _ := o.target.(*single)
	if _, err := file.Write(content); err != nil {
		return err
	}
	return file.Commit()
}
