package ndjson

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/table"
)

const deepestNesting = 256

var (
	errTooDeep   = errors.New("the JSON is nested deeper than the limit of 256")
	errNameClash = errors.New("is both a key and the path of a nested one")
)

// field is a value that becomes a cell. Any value is one, except an object with members: its members are the fields.
//
// In {"a":{"b":1}}, the field 1 has the name a.b and the path "a""b". In {"a.b":1} it has the same name, but the path "a.b".
type field struct {
	start, end int        // within the line
	depth      int        // how many objects enclose it
	name       table.Span // in parser.names: the keys joined by dots, which is the name of the column
	path       table.Span // in parser.paths: the keys as written, with their quotes
}

// parser finds the fields of a line. It is slow, but reads any valid line. Each goroutine needs its own.
type parser struct {
	// These are the result of parse, and last until its next call.
	fields       []field
	names, paths []byte

	decoder    jsontext.Decoder
	input      bytes.Buffer
	name, path []byte // of the value that is being read
	masked     []byte // the line as maskNumberWords leaves it
}

var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

func (p *parser) nameOf(f field) []byte { return p.names[f.name.Start:f.name.End] }
func (p *parser) pathOf(f field) []byte { return p.paths[f.path.Start:f.path.End] }

// parse finds the fields of a line. Beyond JSON, it takes bare words such as NaN and Infinity, which Python writes.
func (p *parser) parse(line []byte) error {
	err := p.parseStrictly(line)
	if err != nil {
		p.masked = append(p.masked[:0], line...)
		if found := maskNumberWords(p.masked); found {
			err = p.parseStrictly(p.masked)
		}
	}
	if err == nil {
		return p.checkNames()
	}
	if errors.Is(err, errTooDeep) {
		return err
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		err = fmt.Errorf("%w, at byte %d", syntax.Err, syntax.ByteOffset+1)
	}
	return fmt.Errorf("%s is not one JSON object on one line: %w", fault.Quote(line), err)
}

// checkNames refuses a line in which a key with a dot and a nested key would be one column, as in {"a.b":1,"a":{"b":2}}.
func (p *parser) checkNames() error {
	if !bytes.Contains(p.paths, []byte(".")) {
		return nil
	}
	depths := map[string]int{}
	for _, f := range p.fields {
		name := p.nameOf(f)
		if depth, seen := depths[string(name)]; seen && depth != f.depth {
			return fmt.Errorf("%s %w", fault.Quote(name), errNameClash)
		}
		depths[string(name)] = f.depth
	}
	return nil
}

// maskNumberWords overwrites each bare NaN or Infinity with as many digits, and reports whether there was any.
// jsontext then accepts the line, and every value stays in its place.
func maskNumberWords(line []byte) bool {
	var found, inString, valueMayStart bool
	for pos := 0; pos < len(line); pos++ {
		b := line[pos]
		switch {
		case inString && b == '\\':
			pos++
		case b == '"':
			inString = !inString
		case !inString && valueMayStart:
			end := skipWord(line, pos)
			valueMayEnd := end == len(line) || strings.IndexByte(",]}"+jsonBlanks, line[end]) >= 0
			if valueMayEnd && number.IsNaNOrInfinity(line[pos:end]) {
				copy(line[pos:end], "111111111") // as long as -Infinity
				found = true
			}
		}
		valueMayStart = strings.IndexByte(":,["+jsonBlanks, b) >= 0
	}
	return found
}

func (p *parser) parseStrictly(line []byte) error {
	p.fields = p.fields[:0]
	p.names, p.paths = p.names[:0], p.paths[:0]
	p.name, p.path = p.name[:0], p.path[:0]
	p.input = *bytes.NewBuffer(line)
	p.decoder.Reset(&p.input, lenient...)
	token, err := p.decoder.ReadToken()
	if err != nil {
		return err
	}
	if token.Kind() != '{' {
		return errors.New("it does not start with {")
	}
	if err := p.readMembers(); err != nil {
		return err
	}
	if _, err := p.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return errors.New("more follows the object")
	}
	return nil
}

// readMembers reads up to and including the brace that closes an object.
func (p *parser) readMembers() error {
	nameLength, pathLength := len(p.name), len(p.path)
	for p.decoder.PeekKind() != '}' {
		key, err := p.decoder.ReadValue()
		if err != nil {
			return err
		}
		var scratch []byte
		p.name = append(p.name[:nameLength], cellOf(key, &scratch).Text...)
		p.path = append(p.path[:pathLength], key...)
		if err := p.readValue(); err != nil {
			return err
		}
	}
	_, err := p.decoder.ReadToken()
	return err
}

// readValue reads the value of a member, and adds its fields.
func (p *parser) readValue() error {
	depth := p.decoder.StackDepth()
	kind := p.decoder.PeekKind()
	if kind != '{' && kind != '[' {
		scalar, err := p.decoder.ReadValue()
		if err != nil {
			return err
		}
		p.addField(p.offset()-len(scalar), depth)
		return nil
	}
	if err := p.skipToken(); err != nil {
		return err
	}
	start := p.offset() - 1
	if kind == '{' && p.decoder.PeekKind() != '}' {
		p.name = append(p.name, '.')
		return p.readMembers()
	}
	// An array or an empty object is one field.
	for p.decoder.StackDepth() > depth {
		if err := p.skipToken(); err != nil {
			return err
		}
	}
	p.addField(start, depth)
	return nil
}

// skipToken reads a token, and fails if it opens one level too many.
func (p *parser) skipToken() error {
	if _, err := p.decoder.ReadToken(); err != nil {
		return err
	}
	if p.decoder.StackDepth() > deepestNesting {
		return errTooDeep
	}
	return nil
}

// offset returns the offset after the token that was read last.
func (p *parser) offset() int { return int(p.decoder.InputOffset()) }

// addField adds the value that was read last.
func (p *parser) addField(start, depth int) {
	name := table.Span{Start: uint32(len(p.names)), End: uint32(len(p.names) + len(p.name))}
	path := table.Span{Start: uint32(len(p.paths)), End: uint32(len(p.paths) + len(p.path))}
	p.names = append(p.names, p.name...)
	p.paths = append(p.paths, p.path...)
	p.fields = append(p.fields, field{start: start, end: p.offset(), depth: depth, name: name, path: path})
}
