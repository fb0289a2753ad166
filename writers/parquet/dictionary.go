package parquet

import (
	"encoding/binary"

	"tsthin/internal/parquetrow"
)

// dictionary finds the distinct values of a chunk of byte arrays. Its buffers are used again for the next chunk.
type dictionary struct {
	plain   []byte           // the distinct values
	indexOf map[string]int32 // by PLAIN value
	indexes []int32          // for each value of the chunk
	written int              // how many of the indexes are in pages
}

func (d *dictionary) len() int { return len(d.indexOf) }

// build starts with the distinct values of the seed, and reports whether the chunk should use the dictionary.
// Unless one is required, it gives up once the distinct values fill a page, or are half of all.
func (d *dictionary) build(seed []string, plain []byte, required bool) bool {
	d.reset()
	for index, value := range seed {
		d.indexOf[value] = int32(index)
		d.plain = append(d.plain, value...)
	}
	sizeLimit := min(pageSize, len(plain)/2)
	for len(plain) > 0 {
		value := plain[:parquetrow.LengthSize+binary.LittleEndian.Uint32(plain)]
		plain = plain[len(value):]
		index, known := d.indexOf[string(value)]
		if !known {
			if !required && len(d.plain)+len(value) > sizeLimit {
				return false
			}
			index = int32(d.len())
			d.indexOf[string(value)] = index
			d.plain = append(d.plain, value...)
		}
		d.indexes = append(d.indexes, index)
	}
	return required || len(d.indexes) > 0
}

func (d *dictionary) reset() {
	if d.indexOf == nil {
		d.indexOf = map[string]int32{}
	}
	clear(d.indexOf)
	d.plain = d.plain[:0]
	d.indexes = d.indexes[:0]
	d.written = 0
}

// nextIndexes hands out the indexes page by page.
func (d *dictionary) nextIndexes(count int) []int32 {
	start := d.written
	d.written += count
	return d.indexes[start:d.written]
}
