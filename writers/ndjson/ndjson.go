// Package ndjson writes one JSON object per line.
package ndjson

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/writers/internal/encode"
)

// Format writes one shape as NDJSON.
type Format struct {
	encode.Lines
	shape  encode.Schema
	keys   [][]byte // each with its quotes and colon
	copies bool     // a line starts as its record
}

// New prepares a shape.
func New(shape encode.Schema, compression encode.Compression) (*Format, error) {
	f := &Format{shape: shape, copies: shape.Native && shape.Rows}
	f.Compression = compression
	for _, c := range shape.Columns {
		key, _ := jsontext.AppendQuote(nil, c.Name) // CheckNames covers its one error.
		f.keys = append(f.keys, append(key, ':'))
	}
	return f, shape.CheckNames()
}

// Verbatim implements encode.Format.
func (f *Format) Verbatim() bool { return f.copies && f.shape.Origin.Verbatim == len(f.shape.Columns) }

// NewEncoder implements encode.Format.
func (f *Format) NewEncoder() encode.Encoder { return &encoder{Format: f} }

type encoder struct {
	*Format
	scratch []byte
}

func (e *encoder) Append(dst, record []byte, cells []table.Cell) (_ []byte, err error) {
	first, separator := 0, byte('{')
	if e.copies {
		if err := encode.CheckUTF8(record); err != nil || e.Verbatim() {
			return append(append(dst, record...), '\n'), err
		}
		if members := bytes.TrimSpace(record[:bytes.LastIndexByte(record, '}')]); len(members) > 1 {
			dst, separator = append(dst, members...), ','
		}
		first = e.shape.Origin.Verbatim
	}
	for i := first; i < len(cells); i++ {
		if dst, err = e.appendValue(append(append(dst, separator), e.keys[i]...), &cells[i]); err != nil {
			return dst, err
		}
		separator = ','
	}
	if separator == '{' {
		dst = append(dst, '{')
	}
	return append(dst, '}', '\n'), nil
}

func (e *encoder) appendValue(dst []byte, cell *table.Cell) ([]byte, error) {
	text := encode.Text(cell, &e.shape.Axis, &e.scratch)
	switch {
	case cell.Kind == table.Null:
		return append(dst, "null"...), nil
	case len(cell.Raw) > 0 && !number.IsWord(cell.Raw):
		return append(dst, cell.Raw...), encode.CheckUTF8(cell.Raw)
	case cell.Kind == table.JSON:
		return append(dst, text...), encode.CheckUTF8(text)
	case cell.Kind == table.Bool && len(text) == len("true"):
		return append(dst, "true"...), nil
	case cell.Kind == table.Bool:
		return append(dst, "false"...), nil
	case cell.Kind == table.Number, cell.Kind == table.Instant && e.shape.Axis.Numeric:
		if dst, ok := number.AppendJSON(dst, text); ok {
			return dst, nil
		}
	}
	dst, err := jsontext.AppendQuote(dst, text)
	if err != nil {
		err = encode.CheckUTF8(text)
	}
	return dst, err
}
