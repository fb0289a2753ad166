package csv

import (
	"bytes"

	"tsthin/internal/table"
	"tsthin/writers/internal/encode"
)

// Format writes rows of one schema as CSV.
type Format struct {
	encode.Lines
	schema       encode.Schema
	delimiter    byte
	copiesCells  bool      // the delimiter is the input's, so cells can be copied with their quotes
	needsQuotes  [256]bool // by byte
	decimalComma bool      // numbers are written with a comma, as they were read
	plainNumbers bool      // numbers and times need no quotes and no other decimal mark
}

// New prepares the format for a schema.
func New(schema encode.Schema, delimiter byte, compression encode.Compression) *Format {
	isUsualDelimiter := bytes.IndexByte([]byte(",;|\t "), delimiter) >= 0
	decimalComma := schema.Native && schema.Origin.DecimalComma
	f := &Format{
		schema:       schema,
		delimiter:    delimiter,
		copiesCells:  schema.Native && delimiter == schema.Origin.Delimiter,
		decimalComma: decimalComma,
		plainNumbers: isUsualDelimiter && !decimalComma,
	}
	f.Compression = compression
	for _, b := range []byte{delimiter, '"', '\n', '\r'} {
		f.needsQuotes[b] = true
	}
	if delimiter == ' ' {
		// Where spaces separate cells, tabs do too.
		f.needsQuotes['\t'] = true
	}
	f.Header = f.headerLine()
	return f
}

// headerLine returns nil if the output has no header.
func (f *Format) headerLine() []byte {
	isHeadless := f.schema.HasRecords && f.schema.Origin.Headless
	if isHeadless || len(f.schema.Columns) == 0 {
		return nil
	}
	if f.Verbatim() {
		return append(bytes.Clone(f.schema.Origin.Header), '\n')
	}
	names := make([]table.Cell, len(f.schema.Columns))
	for i, column := range f.schema.Columns {
		names[i] = table.Cell{Kind: table.String, Text: []byte(column.Name)}
	}
	e := encoder{Format: f}
	return e.appendCells(nil, names)
}

// Verbatim implements encode.Format.
func (f *Format) Verbatim() bool {
	return f.copiesCells && f.schema.HasRecords && f.schema.HasWholeRecords()
}

// NewEncoder implements encode.Format.
func (f *Format) NewEncoder() encode.Encoder { return &encoder{Format: f, verbatim: f.Verbatim()} }

type encoder struct {
	*Format
	verbatim    bool
	scratch     []byte
	timeSpeller encode.TimeSpeller
	joiner      *encode.Joiner
}

func (e *encoder) Append(dst, record []byte, cells []table.Cell) ([]byte, error) {
	if e.verbatim {
		return append(append(dst, record...), '\n'), nil
	}
	return e.appendCells(dst, cells), nil
}

func (e *encoder) appendCells(dst []byte, cells []table.Cell) []byte {
	for i := range cells {
		if i > 0 {
			dst = append(dst, e.delimiter)
		}
		dst = e.appendCell(dst, &cells[i])
	}
	return append(dst, '\n')
}

func (e *encoder) appendCell(dst []byte, cell *table.Cell) []byte {
	switch {
	case cell.Kind == table.Null && len(e.schema.Columns) > 1 && e.delimiter != ' ':
		// A null is an empty cell. Alone on its line or between spaces it would vanish, so there appendText writes "".
		return dst
	case len(cell.Raw) > 0 && e.copiesCells:
		return append(dst, cell.Raw...)
	case cell.Kind == table.Number && e.plainNumbers:
		return append(dst, cell.Text...)
	case cell.Kind.IsComputed() && e.plainNumbers:
		return encode.AppendComputed(dst, cell)
	case cell.Kind == table.Instant && e.plainNumbers:
		return append(dst, e.timeSpeller.Text(&e.schema.Axis, cell.Time)...)
	}
	return e.appendText(dst, e.text(cell))
}

// EncodeVectors implements encode.VectorEncoder.
func (e *encoder) EncodeVectors(piece *encode.Encoded, rows table.Vectors, sizeLimit int) bool {
	if e.verbatim {
		// sizeLimit needs no check, since the records are no larger than the block that they come from.
		for row := range rows.Len() {
			piece.Data = append(rows.AppendRecord(piece.Data, row), '\n')
			piece.End()
		}
		return true
	}
	// Cells that are copied need no spelling, but a time that is made anew may need a decimal comma.
	copiesAll := e.copiesCells && len(e.schema.Retimed) == 0
	changesDelimiter := e.schema.Native && !e.copiesCells
	isJoinable := copiesAll || e.plainNumbers && !changesDelimiter
	if !isJoinable {
		return false
	}
	if e.joiner == nil {
		e.joiner = e.newJoiner()
	}
	return e.joiner.Join(piece, rows, sizeLimit)
}

func (e *encoder) newJoiner() *encode.Joiner {
	prefixes := make([][]byte, len(e.schema.Columns))
	for i := 1; i < len(prefixes); i++ {
		prefixes[i] = []byte{e.delimiter}
	}
	return &encode.Joiner{
		Axis:       &e.schema.Axis,
		Prefixes:   prefixes,
		Suffix:     []byte("\n"),
		Special:    &e.needsQuotes,
		AppendCell: func(dst []byte, cell *table.Cell) ([]byte, error) { return e.appendCell(dst, cell), nil },
	}
}

// text spells a cell without quotes. The result may lie in scratch.
func (e *encoder) text(cell *table.Cell) []byte {
	text := encode.Text(cell, &e.schema.Axis, &e.scratch)
	isNumber := cell.Kind.IsNumber() || cell.Kind == table.Instant && e.schema.Axis.Numeric
	if isNumber && e.decimalComma {
		if point := bytes.IndexByte(text, '.'); point >= 0 {
			e.scratch = append(e.scratch[:0], text...)
			e.scratch[point] = ','
			return e.scratch
		}
	}
	return text
}

func isPadding(b byte) bool { return b == ' ' || b == '\t' }

// appendText adds quotes if a reader would otherwise split the text, trim it, or take it for null.
func (e *encoder) appendText(dst, text []byte) []byte {
	plain := len(text) > 0 && !isPadding(text[0]) && !isPadding(text[len(text)-1])
	for _, b := range text {
		if e.needsQuotes[b] {
			plain = false
		}
	}
	if plain {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	for _, b := range text {
		dst = append(dst, b)
		if b == '"' {
			dst = append(dst, b)
		}
	}
	return append(dst, '"')
}
