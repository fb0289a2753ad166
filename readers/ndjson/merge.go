package ndjson

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"tsthin/internal/table"
	"tsthin/readers/internal/format"
)

// merger implements format.Merger. It merges all keys that the records have, whether or not they are columns yet.
// The keys stay in the order of their first appearance, and within the objects that held them.
type merger struct {
	columns        map[string]int
	earlier, later parser

	byName      map[string]*member // includes the members of earlier merges, so that they need not be allocated again
	mergeNumber int                // of the current merge, from 1
	members     []*member          // of this merge
	cells       [2]table.Cell      // the two that are compared
	scratch     []byte

	colon, comma string // with a space if the later record has one after its first colon
}

// member is a field of the merged record. Its slices point into the records and the parsers.
type member struct {
	column            int
	mergeNumber       int // of the last merge that had this member
	name, path, value []byte
	isDone            bool // the member has been written, or is to be left out
}

// NewMerger implements format.MergingSchema.
func (s *Keys) NewMerger() format.Merger {
	m := &merger{columns: map[string]int{}, byName: map[string]*member{}}
	for column, name := range s.names {
		m.columns[name] = column
	}
	return m
}

func (m *merger) AppendMerged(dst, earlier, later []byte, keeps format.KeepsEarlier) []byte {
	// Some inputs never stop bringing new keys.
	if len(m.byName) > 2*table.MaxColumns {
		clear(m.byName)
	}
	m.mergeNumber++
	m.members = m.members[:0]
	m.take(&m.earlier, earlier, keeps)
	m.take(&m.later, later, keeps)
	for _, mem := range m.members {
		m.settleClash(mem)
	}
	m.colon, m.comma = ":", ","
	if fields := m.later.fields; len(fields) > 0 && later[fields[0].start-1] == ' ' {
		m.colon, m.comma = ": ", ", "
	}
	return m.appendObject(dst, m.members, nil)
}

// take adds the fields of a record to the members.
func (m *merger) take(p *parser, record []byte, keeps format.KeepsEarlier) {
	_ = p.parse(record) // It cannot fail, since a block has read the record before.
	for _, f := range p.fields {
		mem := m.memberOf(p.nameOf(f))
		value := record[f.start:f.end]
		if mem.mergeNumber != m.mergeNumber {
			*mem = member{column: mem.column, mergeNumber: m.mergeNumber, name: p.nameOf(f), path: p.pathOf(f), value: value}
			m.members = append(m.members, mem)
			continue
		}
		m.scratch = m.scratch[:0]
		m.cells[0] = cellOf(mem.value, &m.scratch)
		m.cells[1] = cellOf(value, &m.scratch)
		if !keeps(mem.column, &m.cells[0], &m.cells[1]) {
			mem.value = value
		}
	}
}

func (m *merger) memberOf(name []byte) *member {
	mem := m.byName[string(name)]
	if mem == nil {
		mem = &member{column: format.NewKey}
		if column, isKnown := m.columns[string(name)]; isKnown {
			mem.column = column
		}
		m.byName[string(name)] = mem
	}
	return mem
}

// settleClash handles a nested member whose enclosing key has a plain value in the other record, as with {"a":1}
// and {"a":{"b":2}}. If the plain value is null or {}, it is left out. Otherwise the member is left out if it is null.
// If both have values, the member moves to the top level under its column's name: {"a":1,"a.b":2}.
func (m *merger) settleClash(mem *member) {
	if isTopLevel := keyLength(mem.path) == len(mem.path); isTopLevel {
		return
	}
	for pos, b := range mem.name {
		if b != '.' {
			continue
		}
		outer := m.byName[string(mem.name[:pos])]
		switch {
		case outer == nil || outer.mergeNumber != m.mergeNumber:
		case string(outer.value) == "null" || string(outer.value) == "{}":
			outer.isDone = true
		case string(mem.value) == "null":
			mem.isDone = true
		default:
			mem.path, _ = jsontext.AppendQuote(nil, mem.name) // The only error is invalid UTF-8, which is replaced.
		}
	}
}

// appendObject appends the object at a path, with those of the members that lie within it.
func (m *merger) appendObject(dst []byte, members []*member, path []byte) []byte {
	dst = append(dst, '{')
	separator := ""
	for i, mem := range members {
		if mem.isDone || len(mem.path) == len(path) || !bytes.HasPrefix(mem.path, path) {
			continue
		}
		keyEnd := len(path) + keyLength(mem.path[len(path):])
		dst = append(dst, separator...)
		dst = append(dst, mem.path[len(path):keyEnd]...)
		dst = append(dst, m.colon...)
		separator = m.comma
		if keyEnd < len(mem.path) {
			dst = m.appendObject(dst, members[i:], mem.path[:keyEnd])
			continue
		}
		dst = append(dst, mem.value...)
		mem.isDone = true
	}
	return append(dst, '}')
}

// keyLength returns the length of the first key of a path, with its quotes.
func keyLength(path []byte) int {
	pos := 1
	for path[pos] != '"' {
		if path[pos] == '\\' {
			pos++
		}
		pos++
	}
	return pos + 1
}
