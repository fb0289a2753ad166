package ndjson

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"tsthin/readers/internal/source"
)

// Document describes an input that starts with one large object, as the answer of a service often does.
type Document struct {
	SpansLines bool // so it is certainly no NDJSON

	tables     []wrappedTable // the largest first
	isFollowed bool           // by another value
}

// ReadDocument looks at the first object of a source, which starts with head. Unless it is live, it reads on as needed.
// It returns nil if that object is invalid, or is a line that holds no table, or is one of several lines.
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
	root, err := readOutline(decoder)
	if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, true
	}
	object, rest := head[:decoder.InputOffset()], head[decoder.InputOffset():]
	d := &Document{isFollowed: err == nil && len(bytes.TrimSpace(rest)) > 0}
	// A line of NDJSON that was cut can swallow the next one, but that starts with a brace.
	_, secondLine, spansLines := bytes.Cut(object, []byte("\n"))
	d.SpansLines = spansLines && (err == nil || !bytes.HasPrefix(secondLine, []byte("{")) || root.listsObjects())
	if d.isFollowed && !d.SpansLines {
		return nil, true
	}
	d.tables = tablesIn(root, "")
	slices.SortStableFunc(d.tables, func(a, b wrappedTable) int { return cmp.Compare(b.size, a.size) })
	if !d.SpansLines && !d.hasTable() {
		return nil, err == nil
	}
	return d, err == nil
}

func (d *Document) hasTable() bool { return len(d.tables) > 0 && d.tables[0].layout != "" }

// WrapsRows reports a file whose first object holds a table, so that it is no row even if it has a time of its own.
func (f *File) WrapsRows() bool {
	return f.Document != nil && f.Document.hasTable() && f.Document.tables[0].isSure
}

// Problem says what the input is, and what to do. It follows the input's name.
func (d *Document) Problem() string {
	if d.isFollowed {
		return "holds JSON objects that span lines; pipe it through jq -c . to put each on one line"
	}
	if !d.hasTable() {
		return "is one JSON object that spans lines, but a table is an array of objects or has an object on each line; " +
			"reshape it with jq (if it is one row, jq -c . will do)"
	}
	const maxOthers = 5
	var others []string
	for _, table := range d.tables[1:] {
		if table.layout != "" && len(others) < maxOthers {
			others = append(others, table.path)
		}
	}
	problem := fmt.Sprintf("is a JSON object that %s; pipe it through %s to read that", d.tables[0].layout, d.tables[0].command)
	if len(others) > 0 {
		problem += " (it also has rows in " + strings.Join(others, ", ") + ")"
	}
	return problem
}
