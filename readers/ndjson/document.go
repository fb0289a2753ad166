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
	SpansLines bool // the object has several lines, so the input is certainly not NDJSON

	tables     []wrappedTable // the largest first
	isFollowed bool           // another value follows the object
}

// ReadDocument examines the first object of a source, whose first bytes are head. Unless the source is live, it reads more
// if it needs to. It returns nil if the object is invalid or seems to be an ordinary line of NDJSON.
// That is so if the object is on one line, and either holds no table or is followed by more.
func ReadDocument(src *source.Source, head []byte, isLive bool) *Document {
	const maxHeadSize = 4 << 20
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
	var longerHead []byte
	stop := source.Filled
	for size := 16 << 10; size <= maxHeadSize && !isSettled && err == nil && stop != source.Ended; size *= 4 {
		longerHead, stop, err = stream.ReadMore(longerHead, size)
		document, isSettled = documentOf(longerHead)
	}
	return document
}

// documentOf is ReadDocument without further reading. isSettled is false if head ends within the first object.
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
	_, secondLine, hasLineEnd := bytes.Cut(object, []byte("\n"))
	// A truncated line of NDJSON also seems to span lines, since the next line's object is read as one of its values.
	isTruncatedLine := err != nil && bytes.HasPrefix(secondLine, []byte("{")) && !root.listsObjects()
	d.SpansLines = hasLineEnd && !isTruncatedLine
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

// WrapsRows reports whether the file's first object surely holds a table. The object is then not a row, even if it has a time.
func (f *File) WrapsRows() bool {
	return f.Document != nil && f.Document.hasTable() && f.Document.tables[0].isSure
}

// Problem says what the input is, and what the user can do. In a message, it follows the input's name.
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
