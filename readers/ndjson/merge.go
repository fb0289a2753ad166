package ndjson

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"tsthin/internal/table"
	"tsthin/readers/internal/format"
)

// merger implements format.Merger. It goes by the keys that the records have, whether or not those are columns yet.
// They stay in the order in which they first came, and in the objects that held them.
type merger struct {
	columns        map[string]int
	earlier, later parser

	byName  map[string]*member // of earlier merges too, which spares making them again
	round   int                // counts the merges
	members []*member          // of this merge
	cells   [2]table.Cell      // the two that are compared
	scratch []byte

	colon, comma string
}

// member is a field of the merged record. Its slices point into the records and the parsers.
type member struct {
	column            int
	round             int // the last merge that had it
	name, path, value []byte
	isDone            bool // it is written, or left out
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
	m.round++
	m.members = m.members[:0]
	m.take(&m.earlier, earlier, keeps)
	m.take(&m.later, later, keeps)
	for _, own := range m.members {
		m.settleClash(own)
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
		own := m.memberOf(p.nameOf(f))
		value := record[f.start:f.end]
		if own.round != m.round {
			*own = member{column: own.column, round: m.round, name: p.nameOf(f), path: p.pathOf(f), value: value}
			m.members = append(m.members, own)
			continue
		}
		m.scratch = m.scratch[:0]
		m.cells[0] = cellOf(own.value, &m.scratch)
		m.cells[1] = cellOf(value, &m.scratch)
		if !keeps(own.column, &m.cells[0], &m.cells[1]) {
			own.value = value
		}
	}
}

func (m *merger) memberOf(name []byte) *member {
	own := m.byName[string(name)]
	if own == nil {
		own = &member{column: format.NewKey}
		if column, isKnown := m.columns[string(name)]; isKnown {
			own.column = column
		}
		m.byName[string(name)] = own
	}
	return own
}

// settleClash is for a member within an object whose key has another value in the other record. The one that is empty
// gives way. If neither is, the member leaves the object, under the name of its column.
func (m *merger) settleClash(own *member) {
	if keyLength(own.path) == len(own.path) {
		return
	}
	for at, b := range own.name {
		if b != '.' {
			continue
		}
		outer := m.byName[string(own.name[:at])]
		switch {
		case outer == nil || outer.round != m.round:
		case string(outer.value) == "null" || string(outer.value) == "{}":
			outer.isDone = true
		case string(own.value) == "null":
			own.isDone = true
		default:
			own.path, _ = jsontext.AppendQuote(nil, own.name) // It fails only for text that is not UTF-8, which it mends.
		}
	}
}

// appendObject appends the object at a path, with those of the members that lie within it.
func (m *merger) appendObject(dst []byte, members []*member, path []byte) []byte {
	dst = append(dst, '{')
	separator := ""
	for i, own := range members {
		if own.isDone || len(own.path) == len(path) || !bytes.HasPrefix(own.path, path) {
			continue
		}
		keyEnd := len(path) + keyLength(own.path[len(path):])
		dst = append(dst, separator...)
		dst = append(dst, own.path[len(path):keyEnd]...)
		dst = append(dst, m.colon...)
		separator = m.comma
		if keyEnd < len(own.path) {
			dst = m.appendObject(dst, members[i:], own.path[:keyEnd])
			continue
		}
		dst = append(dst, own.value...)
		own.isDone = true
	}
	return append(dst, '}')
}

// keyLength measures the first key of a path, with its quotes.
func keyLength(path []byte) int {
	at := 1
	for path[at] != '"' {
		if path[at] == '\\' {
			at++
		}
		at++
	}
	return at + 1
}
