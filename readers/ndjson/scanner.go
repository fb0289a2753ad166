package ndjson

import (
	"bytes"

	"tsthin/internal/simd"
)

// scanner reads lines that look like earlier ones. It learns the text between the values of each line that
// the parser has read, as a graph. A line is then a walk along known edges, with a valid value after each.
// Each goroutine needs its own. The data that it is given must end with a line end and a margin.
type scanner struct {
	parser parser
	slots  *slots
	start  node
	nodes  map[string]*node // by the path of a key

	// These describe the line that was traced last.
	steps       []simd.Step // empty if the kernel cannot take it
	absentSlots []int       // the slots of the wanted columns that the line lacks

	// These describe the current block.
	newKeys newKeys
	escapes bool // a line holds a backslash
}

func newScanner(slots *slots) *scanner {
	s := &scanner{slots: slots, nodes: map[string]*node{}, newKeys: newKeys{keys: map[string]*newKey{}}}
	s.startBlock()
	return s
}

func (s *scanner) startBlock() {
	s.newKeys.startBlock()
	s.escapes = false
}

// scan stores the bounds of the values of the line at data[pos] in row, and returns where the line ends.
// If it declines the line it returns zero, and may have changed row.
func (s *scanner) scan(data []byte, pos int, row []uint32) int {
	n := &s.start
	for {
		e := n.match(data, pos)
		if e == nil {
			return 0
		}
		pos += len(e.text)
		if e.next == nil {
			if data[pos] != '\n' && data[pos] != '\r' {
				return 0
			}
			return pos
		}
		var end int
		switch first := data[pos]; {
		case first == '"':
			end = s.stringEnd(data, pos)
		case isDigit(first):
			end = numberEnd(data, pos)
		case first == '[':
			end = s.flatArrayEnd(data, pos)
		default:
			end = s.scalarEnd(data, pos)
		}
		if end == 0 {
			return 0
		}
		// Only parseAndLearn reports new keys.
		if e.newKey != nil && !s.newKeys.isReported(e.newKey, data[pos:end]) {
			return 0
		}
		store(row, e.slot, data, pos, end)
		pos = end
		n = e.next
	}
}

// trace turns a line that scan has read into steps for the kernel. It leaves none if the kernel cannot take the line.
func (s *scanner) trace(data []byte, pos int) {
	s.steps = s.steps[:0]
	s.absentSlots = s.absentSlots[:0]
	filled := make([]bool, s.slots.stride)
	n := &s.start
	for n != nil {
		e := n.match(data, pos)
		pos += len(e.text)
		step, fits := simd.NewStep(e.text, e.slot)
		hasValue := e.next != nil
		isArray := hasValue && data[pos] == '['
		if !fits || isArray || e.newKey != nil {
			s.steps = s.steps[:0]
			return
		}
		s.steps = append(s.steps, step)
		if hasValue {
			filled[e.slot] = true
			pos = s.scalarEnd(data, pos)
		}
		n = e.next
	}
	for slot := firstValueSlot; slot < len(filled); slot += slotSize {
		if !filled[slot] {
			s.absentSlots = append(s.absentSlots, slot)
		}
	}
}

// parseAndLearn is the slow path beside scan. It reads the line data[start:end] with the parser, and adds it to the graph.
// New keys are reported as standing on lineNumber.
func (s *scanner) parseAndLearn(data []byte, start, end int, row []uint32, lineNumber int64) error {
	clearSlots(row)
	line := data[start:end]
	if err := s.parser.parse(line); err != nil {
		return err
	}
	s.escapes = s.escapes || bytes.IndexByte(line, '\\') >= 0
	n := &s.start
	pos := 0
	for _, f := range s.parser.fields {
		name := s.parser.nameOf(f)
		slot, isColumn := s.slots.byName[string(name)]
		e := edge{text: line[pos:f.start], slot: slot, next: s.nodeOf(s.parser.pathOf(f))}
		if !isColumn {
			e.slot = discardSlot
			e.newKey = s.newKeys.report(name, line[f.start:f.end], lineNumber)
		}
		store(row, e.slot, data, start+f.start, start+f.end)
		// A key at the deepest level is not learned, so that only the parser has to count levels.
		if f.depth < deepestNesting {
			n.learn(e)
		}
		n = e.next
		pos = f.end
	}
	n.learn(edge{text: line[pos:]})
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
