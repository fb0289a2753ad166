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

// diagnose returns the first problem and its place. The problem is empty if the array simply ends.
func (r arrayRest) diagnose() (at int, problem string) {
	at = r.skipBlanks(0)
	if r.isFirst {
		if !r.has(at, '[') {
			return at, "a JSON array must start with [, not " + r.excerpt(at)
		}
		at = r.skipBlanks(at + 1)
	}
	switch {
	case at == len(r.data):
		return 0, r.unfinished("before its closing ]")
	case r.has(at, ']'):
		return r.diagnoseEnd(r.skipBlanks(at + 1))
	case r.isFirst:
		return r.diagnoseElement(at)
	case r.has(at, ','):
		return r.diagnoseElement(r.skipBlanks(at + 1))
	}
	return at, "the JSON array lacks a comma or its closing ] before " + r.excerpt(at)
}

// diagnoseEnd looks at what follows the array.
func (r arrayRest) diagnoseEnd(at int) (int, string) {
	switch {
	case r.has(at, '['):
		return at, "another JSON array follows the first; give each as an input of its own, or pipe them through jq -c '.[]'"
	case at < len(r.data):
		return at, "the JSON array has ended, but " + r.excerpt(at) + " follows it"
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
		at := start + int(syntax.ByteOffset)
		return at, fmt.Sprintf("the JSON array is damaged at %s: %v", r.excerpt(at), syntax.Err)
	}
	return start, err.Error()
}

// unfinished is the problem of data that ends too early.
func (r arrayRest) unfinished(where string) string {
	if !r.isLast {
		return r.limit.Problem
	}
	return "the JSON array is cut short: the input ends " + where
}

func (r arrayRest) has(at int, b byte) bool { return at < len(r.data) && r.data[at] == b }

func (r arrayRest) skipBlanks(at int) int {
	return len(r.data) - len(bytes.TrimLeft(r.data[at:], jsonBlanks))
}

// excerpt quotes the text at a place, with a space for each run of blanks.
func (r arrayRest) excerpt(at int) string {
	const longest = 400
	start := r.data[at:min(at+longest, len(r.data))]
	return fault.Quote(bytes.Join(bytes.Fields(start), []byte(" ")))
}
