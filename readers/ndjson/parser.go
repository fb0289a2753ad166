package ndjson

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/table"
)

const deepestNesting = 256

var errTooDeep = errors.New("the JSON is nested deeper than the limit of 256")

// field is a value that is no object with keys.
type field struct {
	start, end int
	depth      int
	name       table.Span // its keys joined by points
	path       table.Span // its keys as written, which tells "a.b" from a within b
}

// parser is the slow and complete reading of a line.
type parser struct {
	fields       []field
	names, paths []byte

	decoder    jsontext.Decoder
	input      bytes.Buffer
	name, path []byte
	masked     []byte
}

var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

func (p *parser) parse(line []byte) error {
	err := p.parseStrictly(line)
	if err != nil && p.maskWords(line) {
		err = p.parseStrictly(p.masked)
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

// checkNames refuses a line in which a key with a point and a nested key would be one column.
func (p *parser) checkNames() error {
	if !bytes.Contains(p.paths, []byte(".")) {
		return nil
	}
	depths := map[string]int{}
	for _, f := range p.fields {
		name := p.names[f.name.Start:f.name.End]
		if depth, seen := depths[string(name)]; seen && depth != f.depth {
			return fmt.Errorf("%s is both a key and the path of a nested one", fault.Quote(name))
		}
		depths[string(name)] = f.depth
	}
	return nil
}

// maskWords overwrites bare NaN and Infinity with as many digits, which jsontext accepts.
func (p *parser) maskWords(line []byte) (found bool) {
	p.masked = append(p.masked[:0], line...)
	inString, atValue := false, false
	for at := 0; at < len(line); at++ {
		b := line[at]
		switch end := wordEnd(line[:min(len(line), at+12)], at); {
		case inString && b == '\\':
			at++
		case b == '"':
			inString = !inString
		case !inString && atValue && number.IsWord(line[at:end]) && (end == len(line) || bytes.IndexByte([]byte(",]} \t"), line[end]) >= 0):
			copy(p.masked[at:end], "111111111")
			found = true
		}
		atValue = b == ':' || b == ',' || b == '[' || b == ' ' || b == '\t'
	}
	return found
}

func (p *parser) parseStrictly(line []byte) error {
	p.fields, p.names, p.paths, p.name, p.path = p.fields[:0], p.names[:0], p.paths[:0], p.name[:0], p.path[:0]
	p.input = *bytes.NewBuffer(line)
	p.decoder.Reset(&p.input, lenient...)
	token, err := p.decoder.ReadToken()
	if err != nil {
		return err
	}
	if token.Kind() != '{' {
		return errors.New("it does not start with {")
	}
	if err := p.members(); err != nil {
		return err
	}
	if _, err := p.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return errors.New("more follows the object")
	}
	return nil
}

// members reads up to and including the brace that closes an object.
func (p *parser) members() error {
	nameLength, pathLength := len(p.name), len(p.path)
	for p.decoder.PeekKind() != '}' {
		key, err := p.decoder.ReadValue()
		if err != nil {
			return err
		}
		var scratch []byte
		p.name, p.path = append(p.name[:nameLength], cell(key, &scratch).Text...), append(p.path[:pathLength], key...)
		if err := p.value(); err != nil {
			return err
		}
	}
	_, err := p.decoder.ReadToken()
	return err
}

func (p *parser) value() error {
	depth := p.decoder.StackDepth()
	kind := p.decoder.PeekKind()
	if kind != '{' && kind != '[' {
		raw, err := p.decoder.ReadValue()
		if err == nil {
			p.addField(int(p.decoder.InputOffset())-len(raw), depth)
		}
		return err
	}
	start := 0
	for start == 0 || p.decoder.StackDepth() > depth {
		if _, err := p.decoder.ReadToken(); err != nil {
			return err
		}
		if p.decoder.StackDepth() > deepestNesting {
			return errTooDeep
		}
		if start == 0 {
			start = int(p.decoder.InputOffset()) - 1
			if kind == '{' && p.decoder.PeekKind() != '}' {
				p.name = append(p.name, '.')
				return p.members()
			}
		}
	}
	p.addField(start, depth)
	return nil
}

func (p *parser) addField(start, depth int) {
	f := field{start: start, end: int(p.decoder.InputOffset()), depth: depth}
	f.name.Start, f.path.Start = uint32(len(p.names)), uint32(len(p.paths))
	p.names, p.paths = append(p.names, p.name...), append(p.paths, p.path...)
	f.name.End, f.path.End = uint32(len(p.names)), uint32(len(p.paths))
	p.fields = append(p.fields, f)
}
