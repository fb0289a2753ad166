// Package csv writes delimited text.
package csv

import (
	"bytes"

	"tsthin/internal/table"
	"tsthin/writers/internal/encode"
)

// Format writes one shape as CSV.
type Format struct {
	encode.Lines
	shape        encode.Schema
	delimiter    byte
	asRead       bool // the delimiter is the input's, so cells can be copied with their quotes
	special      [256]bool
	plainNumbers bool // numbers and times need no quotes and no other decimal mark
}

// New prepares a shape.
func New(shape encode.Schema, delimiter byte, compression encode.Compression) *Format {
	f := &Format{shape: shape, delimiter: delimiter, asRead: shape.Native && delimiter == shape.Origin.Delimiter}
	f.Compression = compression
	f.plainNumbers = bytes.IndexByte([]byte(",;|\t "), delimiter) >= 0 && (!shape.Native || !shape.Origin.DecimalComma)
	for _, b := range []byte{delimiter, '"', '\n', '\r'} {
		f.special[b] = true
	}
	f.special['\t'] = f.special['\t'] || delimiter == ' '
	switch {
	case shape.Rows && shape.Origin.Headless || len(shape.Columns) == 0:
	case f.Verbatim():
		f.Header = append(bytes.Clone(shape.Origin.Header), '\n')
	default:
		names := make([]table.Cell, len(shape.Columns))
		for i, c := range shape.Columns {
			names[i] = table.Cell{Kind: table.String, Text: []byte(c.Name)}
		}
		f.Header = (&encoder{Format: f}).appendCells(nil, names)
	}
	return f
}

// Verbatim implements encode.Format.
func (f *Format) Verbatim() bool {
	return f.asRead && f.shape.Rows && f.shape.Origin.Verbatim == len(f.shape.Columns)
}

// NewEncoder implements encode.Format.
func (f *Format) NewEncoder() encode.Encoder { return &encoder{Format: f, verbatim: f.Verbatim()} }

type encoder struct {
	*Format
	verbatim bool
	scratch  []byte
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
		switch cell := &cells[i]; {
		case cell.Kind == table.Null && len(cells) > 1 && e.delimiter != ' ':
		case len(cell.Raw) > 0 && e.asRead:
			dst = append(dst, cell.Raw...)
		case cell.Kind == table.Number && e.plainNumbers:
			dst = append(dst, cell.Text...)
		case cell.Kind == table.Instant && e.plainNumbers:
			dst = e.shape.Axis.Append(dst, cell.Time)
		default:
			dst = e.appendText(dst, e.text(cell))
		}
	}
	return append(dst, '\n')
}

func (e *encoder) text(cell *table.Cell) []byte {
	text := encode.Text(cell, &e.shape.Axis, &e.scratch)
	isNumber := cell.Kind == table.Number || cell.Kind == table.Instant && e.shape.Axis.Numeric
	if isNumber && e.shape.Native && e.shape.Origin.DecimalComma {
		if point := bytes.IndexByte(text, '.'); point >= 0 {
			e.scratch = append(e.scratch[:0], text...)
			e.scratch[point], text = ',', e.scratch
		}
	}
	return text
}

func isPadding(b byte) bool { return b == ' ' || b == '\t' }

func (e *encoder) appendText(dst, text []byte) []byte {
	plain := len(text) > 0 && !isPadding(text[0]) && !isPadding(text[len(text)-1])
	for _, b := range text {
		if e.special[b] {
			plain = false
		}
	}
	if plain {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	for _, b := range text {
		if dst = append(dst, b); b == '"' {
			dst = append(dst, b)
		}
	}
	return append(dst, '"')
}
