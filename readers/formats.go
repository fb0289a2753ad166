package readers

import (
	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/readers/csv"
	"tsthin/readers/infer"
	"tsthin/readers/internal/format"
	"tsthin/readers/internal/source"
	"tsthin/readers/ndjson"
	"tsthin/readers/parquet"
)

// inputFormat is all that differs between the formats, beyond format.File. No other file of this package names a format.
type inputFormat struct {
	name table.Format
	// inspect does the first half of opening a file, which depends on no other file, and returns the second half.
	// It may be called concurrently.
	inspect func(src *source.Source, head []byte) openFunc

	hasLines      bool // places are lines, and records are text that the block holds
	isDelimited   bool // every cell is bare text
	declaresKinds bool // the file says what each column holds
	marksItsEnd   bool // as ] does in JSON, so a file without rows is known to be complete

	// jsonKeys is nil unless each row names its columns, so that a new column can turn up anywhere.
	jsonKeys keySet
	// uniteMetadata records in the schema the files' metadata, which the output may keep. It is nil if the format has none.
	uniteMetadata func(parts []part, schema *table.Schema) error
}

// footerMemory estimates the memory of the parsed footer of an open file. Only a columnar file has a footer.
func (f *inputFormat) footerMemory(fileSize int64) int64 {
	const maxFooterSize, growthByParsing = 1 << 20, 4
	if !f.name.IsColumnar() {
		return 0
	}
	return growthByParsing * min(fileSize, maxFooterSize)
}

// openFunc is the second half of opening a file. It returns nil for a file that holds nothing.
// Files with the same columns get a shared schema in this step, so calls must come one at a time, in input order.
type openFunc func() (format.File, error)

// keySet is the columns that rows have named so far.
type keySet interface {
	Add(name string)
	Len() int
}

// fileWithExtraLines is a file that may have titles, comments or lines of units around its header.
type fileWithExtraLines interface {
	Dropped() int
	KeepUnitRows() (hadAny bool)
}

// fileWithStatistics is a file that may tell its rows and their bounds without being scanned.
type fileWithStatistics interface {
	Rows() int64
	Bounds(column int, visit func(least, greatest table.Cell)) (told bool)
	BoundsOfColumns() func(column int, visit func(least, greatest table.Cell)) (told bool)
}

// countsElements reports whether a file's places count the elements of a JSON array, because one line holds many of them.
func countsElements(file format.File) bool {
	array, isJSON := file.(*ndjson.File)
	return isJSON && array.CountsElements()
}

// wrapperProblem returns the message for a file whose first object seems to wrap the real rows, and "" for any other file.
func wrapperProblem(file format.File) string {
	lines, isJSON := file.(*ndjson.File)
	if !isJSON || lines.Document == nil {
		return ""
	}
	return lines.Document.Problem() + "; if the object itself is the row, give --input-format ndjson"
}

// These interfaces are used only in type assertions, which would fail silently if a method changed.
var (
	_ fileWithExtraLines = (*csv.File)(nil)
	_ fileWithStatistics = (*parquet.File)(nil)
)

// newFormats returns every format, ready to open the files of one dataset.
func newFormats(options *Options) map[table.Format]*inputFormat {
	return map[table.Format]*inputFormat{
		table.CSV:       csvFormat(options),
		table.NDJSON:    ndjsonFormat(options),
		table.JSONArray: arrayFormat(options),
		table.Parquet:   parquetFormat(options),
	}
}

// detectFormat returns the format that the flags give, or else the one that the first bytes of the content show.
func detectFormat(options *Options, src *source.Source, head []byte) (table.Format, error) {
	delimiter := options.Delimiter
	isWhitespace := '\t' <= delimiter && delimiter <= '\r'
	switch {
	case options.Format == table.TSV:
		return table.CSV, nil
	case options.Format == table.NDJSON && source.IsArrayOfObjects(head):
		return table.JSONArray, nil // Reading an array as NDJSON would lose every row that a comma follows.
	case options.Format != "":
		return options.Format, nil
	case delimiter != 0 && delimiter < ' ' && !isWhitespace:
		return table.CSV, nil // A control character between the cells would make the text look binary.
	}
	return src.FormatOf(head)
}

func csvFormat(options *Options) *inputFormat {
	nulls := infer.NewNulls(options.Nulls)
	spelling := options.ProbeSpelling()
	opener := &csv.Opener{
		Delimiter: options.Delimiter,
		Skip:      -1,
		NoHeader:  options.NoHeader,
		Kind:      func(text []byte) csv.CellKind { return csvCellKind(text, &nulls, spelling) },
		BlockSize: options.BlockSize,

		StartsWithTime: options.StartsWithTime,
	}
	if options.Skip != nil {
		opener.Skip = *options.Skip
	}
	if options.Format == table.TSV && options.Delimiter == 0 {
		opener.Delimiter = '\t'
	}
	inspect := func(src *source.Source, head []byte) openFunc {
		start := opener.Inspect(src, head)
		return func() (format.File, error) {
			file, err := opener.Admit(start)
			if file == nil {
				return nil, err
			}
			return file, nil
		}
	}
	return &inputFormat{name: table.CSV, inspect: inspect, hasLines: true, isDelimited: true}
}

// csvCellKind classifies a cell for package csv, which tells the header from titles and data by the kinds of their cells.
func csvCellKind(text []byte, nulls *infer.Nulls, spelling timestamp.Spelling) csv.CellKind {
	switch {
	case len(text) == 0:
		return csv.Empty
	case infer.IsNullWord(text) || nulls.IsToken(text):
		return csv.NullWord
	case number.IsNaNOrInfinity(text) && text[0] != '-':
		return csv.NullWord // A column may well be called Inf or NaN.
	case number.EvidenceOf(text) != number.NoNumber:
		return csv.Number
	case spelling.LooksLikeDate(text), timestamp.Spelling{}.LooksLikeDate(text), timestamp.IsTimeOfDay(text):
		return csv.Time
	}
	return csv.Word
}

func ndjsonFormat(options *Options) *inputFormat {
	keys := new(ndjson.Keys)
	inspect := func(src *source.Source, head []byte) openFunc {
		file := ndjson.Open(src, head, keys, options.BlockSize)
		file.Document = ndjson.ReadDocument(src, head, options.Live)
		if file.Document != nil && file.Document.SpansLines {
			return failToOpen(fault.Data(src.Name + " " + file.Document.Problem()))
		}
		return func() (format.File, error) { return file, nil }
	}
	return &inputFormat{name: table.NDJSON, inspect: inspect, hasLines: true, jsonKeys: keys}
}

func arrayFormat(options *Options) *inputFormat {
	keys := new(ndjson.Keys)
	inspect := func(src *source.Source, head []byte) openFunc {
		file := ndjson.OpenArray(src, head, keys, options.BlockSize)
		return func() (format.File, error) { return file, nil }
	}
	return &inputFormat{name: table.JSONArray, inspect: inspect, hasLines: true, marksItsEnd: true, jsonKeys: keys}
}

func parquetFormat(options *Options) *inputFormat {
	opener := new(parquet.Opener)
	inspect := func(src *source.Source, _ []byte) openFunc {
		if options.Live {
			return failToOpen(fault.Usage("--stream cannot read Parquet, which needs the whole file"))
		}
		file, err := opener.Inspect(src)
		if err != nil {
			return failToOpen(err)
		}
		return func() (format.File, error) { return file, opener.Admit(file) }
	}
	return &inputFormat{name: table.Parquet, inspect: inspect, declaresKinds: true, uniteMetadata: uniteFooters}
}

func failToOpen(err error) openFunc {
	return func() (format.File, error) { return nil, err }
}

// uniteFooters records the footers of the open Parquet files in the schema, along with the columns that their paths supply.
func uniteFooters(parts []part, schema *table.Schema) error {
	var files []*parquet.File
	for _, p := range parts {
		file, isOpen := p.file.(*parquet.File)
		if !isOpen {
			continue
		}
		var supplied []string
		for column := range p.fromPath {
			if p.binding.columns[column] < 0 {
				supplied = append(supplied, schema.Columns[column].Name)
			}
		}
		file.Supply(supplied)
		files = append(files, file)
	}
	var err error
	schema.Origin.Parquet, err = parquet.Unite(files)
	return err
}
