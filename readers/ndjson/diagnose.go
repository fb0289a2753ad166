package ndjson

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"tsthin/internal/fault"
	"tsthin/readers/internal/text"
)

const jsonBlanks = " \t\r\n"

// arrayRest is what a block of an array holds after its last sound element.
type arrayRest struct {
	data    []byte
	isFirst bool // it starts where the input does
	isLast  bool // it ends where the input does; otherwise it ends with an element or past the limit
	limit   text.RecordLimit
}

// diagnose returns the offset of the first fault, and its message. The message is empty if the array ends properly.
func (r arrayRest) diagnose() (pos int, problem string) {
	pos = r.skipBlanks(0)
	if r.isFirst {
		if !r.has(pos, '[') {
			return pos, "a JSON array must start with [, not " + r.excerpt(pos)
		}
		pos = r.skipBlanks(pos + 1)
	}
	switch {
	case pos == len(r.data):
		return 0, r.unfinished("before its closing ]")
	case r.has(pos, ']'):
		return r.diagnoseEnd(r.skipBlanks(pos + 1))
	case r.isFirst:
		return r.diagnoseElement(pos)
	case r.has(pos, ','):
		return r.diagnoseElement(r.skipBlanks(pos + 1))
	}
	return pos, "the JSON array lacks a comma or its closing ] before " + r.excerpt(pos)
}

// diagnoseEnd looks at what follows the array.
func (r arrayRest) diagnoseEnd(pos int) (int, string) {
	switch {
	case r.has(pos, '['):
		return pos, "another JSON array follows the first; give each as an input of its own, or pipe them through jq -c '.[]'"
	case pos < len(r.data):
		return pos, "the JSON array has ended, but " + r.excerpt(pos) + " follows it"
	case !r.isLast:
		return 0, r.limit.Problem
	}
	return 0, ""
}

func (r arrayRest) diagnoseElement(start int) (int, string) {
	switch {
	case start == len(r.data):
		return 0, r.unfinished("after a comma")
	case r.has(start, ']'):
		return start, "the JSON array has a comma before its closing ]"
	case !r.has(start, '{'):
		return start, "each element of the JSON array must be an object, but one starts with " + r.excerpt(start)
	}
	masked := bytes.Clone(r.data[start:])
	maskNumberWords(masked)
	var p parser
	p.decoder.Reset(bytes.NewBuffer(masked), lenient...)
	err := p.skipToken()
	for err == nil && p.decoder.StackDepth() > 0 {
		err = p.skipToken()
	}
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case err == nil:
		return start, r.limit.Problem // Nothing else keeps a valid object from being read.
	case errors.Is(err, io.ErrUnexpectedEOF):
		return start, r.unfinished("within " + r.excerpt(start))
	case isSyntax:
		pos := start + int(syntax.ByteOffset)
		return pos, fmt.Sprintf("the JSON array is damaged at %s: %v", r.excerpt(pos), syntax.Err)
	}
	return start, err.Error()
}

// unfinished returns the message for data that ends too early. Before the last block, the cause is an element that is too long.
func (r arrayRest) unfinished(where string) string {
	if !r.isLast {
		return r.limit.Problem
	}
	return "the JSON array is cut short: the input ends " + where
}

func (r arrayRest) has(pos int, b byte) bool { return pos < len(r.data) && r.data[pos] == b }

func (r arrayRest) skipBlanks(pos int) int {
	return len(r.data) - len(bytes.TrimLeft(r.data[pos:], jsonBlanks))
}

// excerpt quotes the text at pos, with a space for each run of blanks.
func (r arrayRest) excerpt(pos int) string {
	const longest = 400
	start := r.data[pos:min(pos+longest, len(r.data))]
	return fault.Quote(bytes.Join(bytes.Fields(start), []byte(" ")))
}
