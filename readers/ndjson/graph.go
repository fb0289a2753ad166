package ndjson

import (
	"bytes"
	"encoding/binary"
)

const (
	// maxEdges and longestEdge limit the memory and the search time, in case all lines are different.
	maxEdges    = 32
	longestEdge = 1024
	// prefixSize is how many bytes of an edge are compared as two words.
	prefixSize = 16
)

// node is a point in a line: its start, or the end of the value of a certain key.
type node struct {
	edges []edge // the newest first
}

// edge is the text from a node to the next value, such as `,"v":`, or to the end of the line.
type edge struct {
	prefix, mask [2]uint64 // the first prefixSize bytes of text, and which bytes of the two words they fill
	text         []byte
	slot         int     // of the value that follows
	newKey       *newKey // nil if that value's key is a column
	next         *node   // nil where the line ends
}

// match returns the edge whose text stands at data[pos], or nil.
func (n *node) match(data []byte, pos int) *edge {
	first, second := wordAt(data, pos), wordAt(data, pos+8)
	for i := range n.edges {
		e := &n.edges[i]
		differences := (first^e.prefix[0])&e.mask[0] | (second^e.prefix[1])&e.mask[1]
		if differences == 0 && (len(e.text) <= prefixSize || bytes.HasPrefix(data[pos:], e.text)) {
			return e
		}
	}
	return nil
}

// learn adds an edge with a copy of its text, unless the node has that edge. If the node is full, it drops its oldest edge.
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
		e.prefix[i/8] |= uint64(b) << shift
		e.mask[i/8] |= 0xff << shift
	}
	if len(n.edges) < maxEdges {
		n.edges = append(n.edges, edge{})
	}
	copy(n.edges[1:], n.edges)
	n.edges[0] = e
}

// wordAt returns the eight bytes at pos as a little-endian word.
func wordAt(data []byte, pos int) uint64 { return binary.LittleEndian.Uint64(data[pos : pos+8]) }
