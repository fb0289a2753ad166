package windowing

import (
	"tsthin/internal/stablehash"
	"tsthin/internal/table"
)

// Mix is stablehash.Mix.
func Mix(x uint64) uint64 { return stablehash.Mix(x) }

// Hash is stablehash.Hash.
func Hash(key []byte) uint64 { return stablehash.Hash(key) }

// AppendKey is table.AppendKey.
func AppendKey(dst []byte, columns []table.Texts, row int) []byte {
	return table.AppendKey(dst, columns, row)
}
