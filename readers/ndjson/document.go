package ndjson

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"tsthin/readers/internal/source"
)

// Document describes an input that starts with one large object, as the answer of a service often does.
type Document struct {
	SpansLines bool // so it is certainly no NDJSON

	arrays     []wrappedArray // the longest first
	isFollowed bool           // by another value
}

// wrappedArray is an array that only objects enclose.
type wrappedArray struct {
	path    string // as jq spells it
	size    int64  // in bytes, as far as the head shows it
	objects int    // among its elements
}

// ReadDocument looks at the first object of a source, which starts with head. Unless it is live, it reads on as needed.
// It returns nil if that object is invalid, or is a line with no array of objects, or is one of several lines.
func ReadDocument(src *source.Source, head []byte, isLive bool) *Document {
	const longestLook = 4 << 20
	document, isSettled := documentOf(head)
	if isSettled || isLive {
		return document
	}
	// A failure to read is left to the scan, which reports it with its place.
	stream, err := src.Open(true)
	if err != nil {
		return document
	}
	defer stream.Close()
	var start []byte
	stop := source.Filled
	for size := 16 << 10; size <= longestLook && !isSettled && err == nil && stop != source.Ended; size *= 4 {
		start, stop, err = stream.ReadMore(start, size)
		document, isSettled = documentOf(start)
	}
	return document
}

// documentOf is ReadDocument for the start of a source. It is settled unless head ends within the first object.
func documentOf(head []byte) (document *Document, isSettled bool) {
	head = bytes.TrimLeft(bytes.TrimPrefix(head, []byte(source.BOM)), jsonBlanks)
	if !bytes.HasPrefix(head, []byte("{")) {
		return nil, true
	}
	head = bytes.Clone(head)
	maskNumberWords(head)
	decoder := jsontext.NewDecoder(bytes.NewBuffer(head), lenient...)
	d := new(Document)
	err := d.readValue(decoder, "")
	if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, true
	}
	object, rest := head[:decoder.InputOffset()], head[decoder.InputOffset():]
	d.isFollowed = err == nil && len(bytes.TrimSpace(rest)) > 0
	// A line of NDJSON that was cut can swallow the next one, but that starts with a brace.
	_, secondLine, spansLines := bytes.Cut(object, []byte("\n"))
	d.SpansLines = spansLines && (err == nil || !bytes.HasPrefix(secondLine, []byte("{")) || d.Objects() > 1)
	slices.SortStableFunc(d.arrays, func(a, b wrappedArray) int { return int(b.size - a.size) })
	if !d.SpansLines && (d.isFollowed || d.Objects() == 0) {
		return nil, err == nil
	}
	return d, err == nil
}

func (d *Document) readValue(decoder *jsontext.Decoder, path string) error {
	kind := decoder.PeekKind()
	if kind == '[' {
		return d.readArray(decoder, path)
	}
	if kind != '{' || decoder.StackDepth() > deepestNesting {
		return decoder.SkipValue()
	}
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() != '}' {
		var key jsontext.Value
		key, err = decoder.ReadValue()
		if err == nil {
			err = d.readValue(decoder, path+jqStep(key))
		}
	}
	if err == nil {
		_, err = decoder.ReadToken()
	}
	return err
}

func (d *Document) readArray(decoder *jsontext.Decoder, path string) error {
	array := wrappedArray{path: path}
	start := decoder.InputOffset()
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() != ']' {
		if decoder.PeekKind() == '{' {
			array.objects++
		}
		err = decoder.SkipValue()
	}
	if err == nil {
		_, err = decoder.ReadToken()
	}
	array.size = decoder.InputOffset() - start
	d.arrays = append(d.arrays, array)
	return err
}

// jqStep spells a quoted key as a step of a path, for use within a shell's single quotes.
func jqStep(key []byte) string {
	name := string(key[1 : len(key)-1])
	isOther := func(r rune) bool { return r >= utf8.RuneSelf || !isLetter(byte(r)) && !isDigit(byte(r)) && r != '_' }
	if name != "" && !isDigit(name[0]) && !strings.ContainsFunc(name, isOther) {
		return "." + name
	}
	return "." + strings.ReplaceAll(string(key), "'", `\u0027`)
}

// Objects counts the objects in the longest array.
func (d *Document) Objects() int {
	if len(d.arrays) == 0 {
		return 0
	}
	return d.arrays[0].objects
}

// Problem says what the input is, and what to do. It follows the input's name.
func (d *Document) Problem() string {
	if d.isFollowed {
		return "holds JSON objects that span lines; pipe it through jq -c . to put each on one line"
	}
	if d.Objects() == 0 {
		return "is one JSON object that spans lines, but a table is an array of objects or has an object on each line; " +
			"reshape it with jq (if it is one row, jq -c . will do)"
	}
	const mostOthers = 5
	var others []string
	for _, array := range d.arrays[1:] {
		if array.objects > 0 && len(others) < mostOthers {
			others = append(others, array.path)
		}
	}
	problem := fmt.Sprintf("is a JSON object that wraps an array; pipe it through jq -c '%s[]' to read that", d.arrays[0].path)
	if len(others) > 0 {
		problem += " (it also has objects in " + strings.Join(others, ", ") + ")"
	}
	return problem
}
