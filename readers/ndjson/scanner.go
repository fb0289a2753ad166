package ndjson

import (
	"bytes"

	"tsthin/internal/simd"
	"tsthin/internal/table"
)

// scanner reads lines that look like earlier ones. It learns the text between
// the values of each line that the slow parser has read, as a graph whose nodes
// are keys. A line is then a walk along known edges, with a valid value after each.
type scanner struct {
	parser
	slots   map[string]int // for each known column, where its bounds go in a row
	discard int            // the slot for values that nobody wants
	start   node
	nodes   map[string]*node
	escapes bool

	steps  []simd.Step // of the line that was traced last
	absent []int       // the slots that it does not fill

	novelties map[string]*novelty
	novel     []table.Novelty // of the current block
	block     int
	line      int64
}

type node struct{ edges []edge }

type edge struct {
	want, mask [2]uint64 // the first 16 bytes
	text       []byte
	slot       int
	novelty    *novelty
	next       *node // nil where the line ends
}

// novelty is a key that is not a column yet.
type novelty struct {
	name         string
	block, index int // where it was last reported
}

const mostEdges = 32

func newScanner(slots map[string]int, discard int) *scanner {
	return &scanner{slots: slots, discard: discard, nodes: map[string]*node{}, novelties: map[string]*novelty{}}
}

func (s *scanner) startBlock() {
	s.block, s.novel, s.escapes = s.block+1, s.novel[:0], false
}

func (n *node) match(data []byte, at int) *edge {
	a, b := word(data, at), word(data, at+8)
	for i := range n.edges {
		e := &n.edges[i]
		if (a^e.want[0])&e.mask[0]|(b^e.want[1])&e.mask[1] == 0 && (len(e.text) <= 16 || bytes.HasPrefix(data[at:], e.text)) {
			return e
		}
	}
	return nil
}

// scanFast fills row with the bounds of the values, and returns where the line ends, or zero if it declines.
func (s *scanner) scanFast(data []byte, at int, row []uint32) int {
	for n := &s.start; ; {
		e := n.match(data, at)
		if e == nil {
			return 0
		}
		if at += len(e.text); e.next == nil {
			if data[at] != '\n' && data[at] != '\r' {
				return 0
			}
			return at
		}
		var end int
		switch first := data[at]; {
		case first == '"':
			end = s.stringEnd(data, at)
		case first-'0' <= 9:
			end = numberEnd(data, at)
		case first == '[':
			end = s.flatArrayEnd(data, at)
		default:
			end = s.scalarEnd(data, at)
		}
		if end == 0 || e.novelty != nil && !s.isReported(e.novelty, data[at:end]) {
			return 0
		}
		store(row, e.slot, data, at, end)
		at, n = end, e.next
	}
}

// trace turns a line that scanFast has read into steps for the kernel. It leaves none if the kernel cannot take them.
func (s *scanner) trace(data []byte, at, stride int) {
	s.steps, s.absent = s.steps[:0], s.absent[:0]
	filled := make([]bool, stride)
	for n := &s.start; n != nil; {
		e := n.match(data, at)
		step, fits := simd.NewStep(e.text, e.slot)
		if at += len(e.text); !fits || e.novelty != nil || e.next != nil && data[at] == '[' {
			s.steps = s.steps[:0]
			return
		}
		if s.steps, filled[e.slot], n = append(s.steps, step), true, e.next; n != nil {
			at = s.scalarEnd(data, at)
		}
	}
	for slot := discardSlot + 2; slot < stride; slot += 2 {
		if !filled[slot] {
			s.absent = append(s.absent, slot)
		}
	}
}

// store leaves a null with no bytes.
func store(row []uint32, slot int, data []byte, start, end int) {
	if data[start] == 'n' && data[start+1] == 'u' {
		end = start
	}
	row[slot], row[slot+1] = uint32(start-1), uint32(end)
}

// tellsMore reports whether a value says more about a new key than the kind that is known: any value
// says more than null, and a number more than a word, since it makes the key a value column.
func tellsMore(raw []byte, known table.CellKind) bool {
	kind := kindOf(raw)
	return kind != known && (known == table.Null || kind == table.Number)
}

func (s *scanner) isReported(n *novelty, raw []byte) bool {
	return n.block == s.block && !tellsMore(raw, s.novel[n.index].Kind)
}

// scanSlowly reads the line data[start:end], and learns from it.
func (s *scanner) scanSlowly(data []byte, start, end int, row []uint32) error {
	line := data[start:end]
	if err := s.parse(line); err != nil {
		return err
	}
	s.escapes = s.escapes || bytes.IndexByte(line, '\\') >= 0
	n, at := &s.start, 0
	for _, f := range s.fields {
		e := edge{text: line[at:f.start], next: s.nodeOf(s.paths[f.path.Start:f.path.End])}
		name := s.names[f.name.Start:f.name.End]
		var known bool
		if e.slot, known = s.slots[string(name)]; !known {
			e.slot, e.novelty = s.discard, s.report(name, line[f.start:f.end])
		}
		store(row, e.slot, data, start+f.start, start+f.end)
		// A deep key goes unlearned, so that only the parser has to count levels.
		if f.depth < deepestNesting {
			n.learn(e)
		}
		n, at = e.next, f.end
	}
	n.learn(edge{text: line[at:]})
	return nil
}

func (s *scanner) nodeOf(path []byte) *node {
	n := s.nodes[string(path)]
	if n == nil {
		n = new(node)
		s.nodes[string(path)] = n
	}
	return n
}

func (s *scanner) report(name, raw []byte) *novelty {
	n := s.novelties[string(name)]
	if n == nil {
		n = &novelty{name: string(name)}
		s.novelties[n.name] = n
	}
	if n.block != s.block {
		n.block, n.index = s.block, len(s.novel)
		s.novel = append(s.novel, table.Novelty{Name: n.name, Place: table.Place{Line: s.line}})
	}
	if found := &s.novel[n.index]; tellsMore(raw, found.Kind) {
		found.Kind, found.Place.Line = kindOf(raw), s.line
	}
	return n
}

// learn puts a new edge first, so that the oldest is the one to go.
func (n *node) learn(e edge) {
	for i := range n.edges {
		if bytes.Equal(n.edges[i].text, e.text) {
			return
		}
	}
	if len(e.text) > 1024 {
		return
	}
	e.text = bytes.Clone(e.text)
	for i, b := range e.text[:min(len(e.text), 16)] {
		e.want[i/8] |= uint64(b) << (i % 8 * 8)
		e.mask[i/8] |= 0xff << (i % 8 * 8)
	}
	if len(n.edges) < mostEdges {
		n.edges = append(n.edges, edge{})
	}
	copy(n.edges[1:], n.edges)
	n.edges[0] = e
}
