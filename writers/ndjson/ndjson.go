package ndjson

import (
	"bytes"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/writers/internal/encode"
)

// Format writes rows of one schema as NDJSON, or as a JSON array with an object on each line.
type Format struct {
	encode.Lines
	schema                    encode.Schema
	keys                      [][]byte // each with its quotes and colon
	copiesRecords             bool     // each line starts with the members of its record, as they were read
	beforeObject, afterObject string
}

// New prepares the format for a schema.
func New(schema encode.Schema, compression encode.Compression) (*Format, error) {
	f := &Format{schema: schema, copiesRecords: schema.Native && schema.HasRecords && !schema.Reshaped, afterObject: "\n"}
	f.Compression = compression
	for _, c := range schema.Columns {
		key, _ := jsontext.AppendQuote(nil, c.Name) // Only bad UTF-8 fails, and CheckNames reports that.
		f.keys = append(f.keys, append(key, ':'))
	}
	return f, schema.CheckNames()
}

// NewArray is like New, but each file is one JSON array.
func NewArray(schema encode.Schema, compression encode.Compression) (*Format, error) {
	f, err := New(schema, compression)
	f.IsArray = true
	f.beforeObject = encode.ArraySeparator
	f.afterObject = ""
	return f, err
}

// Verbatim implements encode.Format.
func (f *Format) Verbatim() bool {
	return f.copiesRecords && f.schema.HasWholeRecords()
}

// NewEncoder implements encode.Format.
func (f *Format) NewEncoder() encode.Encoder { return &encoder{Format: f} }

type encoder struct {
	*Format
	scratch []byte
	joiner  *encode.Joiner
}

func (e *encoder) Append(dst, record []byte, cells []table.Cell) ([]byte, error) {
	if !e.IsArray {
		dst, err := e.appendObject(dst, record, cells)
		return append(dst, '\n'), err
	}
	start := len(dst)
	dst, err := e.appendObject(append(dst, encode.ArraySeparator...), record, cells)
	if e.schema.Origin.Format == table.NDJSON && mayHoldWord(dst[start:]) {
		e.scratch = append(e.scratch[:0], dst[start:]...)
		dst = appendStrict(dst[:start], e.scratch)
	}
	return dst, err
}

func (e *encoder) appendObject(dst, record []byte, cells []table.Cell) ([]byte, error) {
	copied := 0 // the number of leading cells that the record covers
	separator := byte('{')
	if e.copiesRecords {
		if err := encode.CheckUTF8(record); err != nil {
			return dst, err
		}
		if e.Verbatim() {
			return append(dst, record...), nil
		}
		// The record's object is left open, for the further cells to join it.
		openObject := bytes.TrimSpace(record[:bytes.LastIndexByte(record, '}')])
		if len(openObject) > len("{") {
			dst = append(dst, openObject...)
			separator = ','
		}
		copied = e.schema.Origin.VerbatimColumns
	}
	for i := copied; i < len(cells); i++ {
		dst = append(dst, separator)
		dst = append(dst, e.keys[i]...)
		var err error
		dst, err = e.appendValue(dst, &cells[i])
		if err != nil {
			return dst, err
		}
		separator = ','
	}
	if separator == '{' {
		// The object has no member.
		dst = append(dst, '{')
	}
	return append(dst, '}'), nil
}

// EncodeVectors implements encode.VectorEncoder.
func (e *encoder) EncodeVectors(piece *encode.Encoded, rows table.Vectors, sizeLimit int) bool {
	if e.schema.Native || len(e.keys) == 0 {
		return false
	}
	if e.joiner == nil {
		e.joiner = e.newJoiner()
	}
	return e.joiner.Join(piece, rows, sizeLimit)
}

func (e *encoder) newJoiner() *encode.Joiner {
	var prefixes [][]byte
	separator := e.beforeObject + "{"
	for _, key := range e.keys {
		prefixes = append(prefixes, append([]byte(separator), key...))
		separator = ","
	}
	// A string with one of these bytes needs an escape, or a check that it is UTF-8.
	var special [256]bool
	for b := range special {
		special[b] = b < ' ' || b == '"' || b == '\\' || b >= utf8.RuneSelf
	}
	return &encode.Joiner{
		Axis:       &e.schema.Axis,
		Prefixes:   prefixes,
		Suffix:     []byte("}" + e.afterObject),
		Quotes:     true,
		Special:    &special,
		AppendCell: e.appendValue,
	}
}

// appendValue writes a cell as the JSON value of its kind. A number that JSON cannot spell becomes a string.
func (e *encoder) appendValue(dst []byte, cell *table.Cell) ([]byte, error) {
	if cell.Kind == table.Integer || cell.Kind == table.Float && number.IsFinite(cell.Float()) {
		return encode.AppendComputed(dst, cell), nil
	}
	text := encode.Text(cell, &e.schema.Axis, &e.scratch)
	switch {
	case cell.Kind == table.Null:
		return append(dst, "null"...), nil
	case len(cell.Raw) > 0 && !number.IsNaNOrInfinity(cell.Raw):
		return append(dst, cell.Raw...), encode.CheckUTF8(cell.Raw)
	case cell.Kind == table.JSON:
		return append(dst, text...), encode.CheckUTF8(text)
	case cell.Kind == table.Bool && len(text) == len("true"): // The input may spell it in any case.
		return append(dst, "true"...), nil
	case cell.Kind == table.Bool:
		return append(dst, "false"...), nil
	case cell.Kind == table.Number, cell.Kind == table.Instant && e.schema.Axis.Numeric:
		if extended, ok := number.AppendJSON(dst, text); ok {
			return extended, nil
		}
	}
	dst, err := jsontext.AppendQuote(dst, text)
	if err != nil {
		// Only bad UTF-8 fails, and this error says what to do about it.
		err = encode.CheckUTF8(text)
	}
	return dst, err
}
