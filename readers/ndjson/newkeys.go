package ndjson

import "tsthin/internal/table"

// newKey is a key that is not a column yet.
type newKey struct {
	name  string
	block int // the block that reported it last
	index int // its place among that block's new keys
}

// newKeys gathers the new keys of one block after another.
type newKeys struct {
	keys  map[string]*newKey // of all blocks, since the edges of the graph point at them
	block int                // the number of the current block, from 1
	found []table.NewColumn  // of the current block
}

func (n *newKeys) startBlock() {
	n.block++
	n.found = n.found[:0]
}

// report notes a value of a new key, and the line that it stands on.
func (n *newKeys) report(name, value []byte, line int64) *newKey {
	key := n.keys[string(name)]
	if key == nil {
		key = &newKey{name: string(name)}
		n.keys[key.name] = key
	}
	if key.block != n.block {
		key.block = n.block
		key.index = len(n.found)
		n.found = append(n.found, table.NewColumn{Name: key.name, Place: table.Place{Line: line}})
	}
	if column := &n.found[key.index]; tellsMore(value, column.Kind) {
		column.Kind = kindOf(value)
		column.Place.Line = line
	}
	return key
}

// isReported is true if to report this value of a key would change nothing.
func (n *newKeys) isReported(key *newKey, value []byte) bool {
	return key.block == n.block && !tellsMore(value, n.found[key.index].Kind)
}

// tellsMore reports whether a value says more about a new key than the kind that is known. Any value
// says more than null, and a number more than a word, since it makes the key a value column.
func tellsMore(value []byte, known table.CellKind) bool {
	kind := kindOf(value)
	return kind != known && (known == table.Null || kind == table.Number)
}
