package ndjson

import "tsthin/internal/table"

// newKey is a key that is not a column yet.
type newKey struct {
	name  string
	block int            // the number of the last block that reported the key
	kind  table.CellKind // the kind of value in that report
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

// report adds a new key to found, with the kind of its value and its line, unless isReported is true.
func (n *newKeys) report(name, value []byte, line int64) *newKey {
	key := n.keys[string(name)]
	if key == nil {
		key = &newKey{name: string(name)}
		n.keys[key.name] = key
	}
	if !n.isReported(key, value) {
		key.block = n.block
		key.kind = kindOf(value)
		n.found = append(n.found, table.NewColumn{Name: key.name, Place: table.Place{Line: line}, Kind: key.kind})
	}
	return key
}

// isReported is true if the current block has reported a key already, and this value tells no more about its kind.
func (n *newKeys) isReported(key *newKey, value []byte) bool {
	return key.block == n.block && !table.TellsMore(kindOf(value), key.kind)
}
