package ndjson

import (
	"bytes"
	"encoding/binary"
)

const (
	// maxEdges and longestEdge bound the memory and the search for lines that are all different.
	maxEdges    = 32
	longestEdge = 1024
	// prefixSize is how many bytes of an edge are compared as two words.
	prefixSize = 16
)

// node is the start of a line, or the place after the value of some key.
type node struct {
	edges []edge // the newest first
}

// edge is the text from a node to the next value, such as `,"v":`, or to the end of the line.
type edge struct {
	want, mask [2]uint64 // the prefix of text, and which bytes of the two words it fills
	text       []byte
	slot       int     // of the value that follows
	newKey     *newKey // nil if that value's key is a column
	next       *node   // nil where the line ends
}

// match returns the edge whose text stands at data[at], or nil.
func (n *node) match(data []byte, at int) *edge {
	first, second := wordAt(data, at), wordAt(data, at+8)
	for i := range n.edges {
		e := &n.edges[i]
		differences := (first^e.want[0])&e.mask[0] | (second^e.want[1])&e.mask[1]
		if differences == 0 && (len(e.text) <= prefixSize || bytes.HasPrefix(data[at:], e.text)) {
			return e
		}
	}
	return nil
}

// learn adds an edge with a copy of its text, unless it is known. If the node is full, the oldest edge goes.
func (n *node) learn(e edge) {
	if len(e.text) > longestEdge {
		return
	}
	for i := range n.edges {
		if bytes.Equal(n.edges[i].text, e.text) {
			return
		}
	}
	e.text = bytes.Clone(e.text)
	for i, b := range e.text[:min(len(e.text), prefixSize)] {
		shift := i % 8 * 8
		e.want[i/8] |= uint64(b) << shift
		e.mask[i/8] |= 0xff << shift
	}
	if len(n.edges) < maxEdges {
		n.edges = append(n.edges, edge{})
	}
	copy(n.edges[1:], n.edges)
	n.edges[0] = e
}

// wordAt returns eight bytes, the first lowest.
func wordAt(data []byte, at int) uint64 { return binary.LittleEndian.Uint64(data[at : at+8]) }
