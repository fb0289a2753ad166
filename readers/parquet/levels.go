package parquet

import (
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/parquet-go/parquet-go/encoding/rle"
	pq "github.com/parquet-go/parquet-go/format"
)

// levels says which entries of a page start a row, and which have a value.
type levels struct {
	repetitions []byte  // by entry; zero starts a row. It is empty outside lists.
	definitions []byte  // by entry; MaxDefinition means that there is a value. It may be empty if there is no null.
	rowStarts   []int32 // for lists: the first entry of each row, and then the number of entries
	presence
}

func (v *levels) resetLevels() {
	v.repetitions = v.repetitions[:0]
	v.definitions = v.definitions[:0]
	v.rowStarts = v.rowStarts[:0]
	v.presence = v.presence[:0]
}

func (v *levels) hasNulls() bool { return len(v.presence) > 0 }

// indexLevels fills presence and rowStarts, so that any row can be found in constant time.
func (v *levels) indexLevels(l *leaf, valueCount int) error {
	if valueCount < len(v.definitions) {
		if err := v.indexValues(v.definitions, l.MaxDefinition); err != nil {
			return err
		}
	}
	for entry, level := range v.repetitions {
		if level == 0 {
			v.rowStarts = append(v.rowStarts, int32(entry))
		}
	}
	v.rowStarts = append(v.rowStarts, int32(len(v.repetitions)))
	return nil
}

// sections is the content of a data page, decompressed but still encoded.
type sections struct{ repetitions, definitions, values []byte }

// readLevels reads a data page and appends its levels. It returns the values, which are still encoded.
func (d *pageData) readLevels(c *columnChunk, p *storedPage) ([]byte, error) {
	encoded, err := d.readSections(c, p)
	if err != nil {
		return nil, err
	}
	l := c.leaf
	if l.MaxRepetition > 0 {
		d.repetitions, err = d.scratch.appendLevels(d.repetitions, encoded.repetitions, l.MaxRepetition, p.entries())
		if err != nil {
			return nil, err
		}
	}
	// Most pages have no null, and then their definition levels need not be expanded.
	isFlatAndFull := l.MaxRepetition == 0 && isOneRun(encoded.definitions, l.MaxDefinition, p.entries())
	if l.MaxDefinition > 0 && !isFlatAndFull {
		d.definitions, err = d.scratch.appendLevels(d.definitions, encoded.definitions, l.MaxDefinition, p.entries())
	}
	return encoded.values, err
}

func (d *pageData) readSections(c *columnChunk, p *storedPage) (sections, error) {
	if p.header.Type == pq.DataPageV2 {
		// Version 2 has the sizes of the levels in its header, and never compresses the levels.
		header := &p.header.DataPageHeaderV2.V
		repetitionsSize := int(header.RepetitionLevelsByteLength)
		levels, body, err := d.readBody(c, p, repetitionsSize+int(header.DefinitionLevelsByteLength))
		if err != nil {
			return sections{}, err
		}
		return sections{repetitions: levels[:repetitionsSize], definitions: levels[repetitionsSize:], values: body}, nil
	}
	_, body, err := d.readBody(c, p, 0)
	if err != nil {
		return sections{}, err
	}
	header := &p.header.DataPageHeader.V
	repetitions, body, err := cutLevels(body, c.leaf.MaxRepetition, header.RepetitionLevelEncoding)
	if err != nil {
		return sections{}, err
	}
	definitions, body, err := cutLevels(body, c.leaf.MaxDefinition, header.DefinitionLevelEncoding)
	return sections{repetitions: repetitions, definitions: definitions, values: body}, err
}

// cutLevels takes the repetition or the definition levels off the front of a version 1 page, where their size precedes them.
// If maxLevel is zero, the page stores no such levels.
func cutLevels(body []byte, maxLevel byte, encoding pq.Encoding) (levels, rest []byte, err error) {
	if maxLevel == 0 {
		return nil, body, nil
	}
	if encoding != pq.RLE {
		return nil, nil, fmt.Errorf("its levels have the obsolete encoding %v", encoding)
	}
	end := lengthSize + int(binary.LittleEndian.Uint32(body))
	return body[lengthSize:end], body[end:], nil
}

// appendLevels decodes count levels, and appends them to dst.
func (s *scratch) appendLevels(dst, encoded []byte, maxLevel byte, count int) ([]byte, error) {
	decoded, err := (&rle.Encoding{BitWidth: bits.Len8(maxLevel)}).DecodeLevels(s.levels, encoded)
	if err != nil {
		return dst, err
	}
	s.levels = decoded
	if len(decoded) < count {
		return dst, errTooFew
	}
	return append(dst, decoded[:count]...), nil
}

// isOneRun reports whether encoded levels start with a run of one level that covers count entries.
func isOneRun(encoded []byte, level byte, count int) bool {
	header, size := binary.Uvarint(encoded)
	if size <= 0 || size == len(encoded) {
		return false
	}
	isBitPacked := header&1 == 1
	return !isBitPacked && header>>1 >= uint64(count) && encoded[size] == level
}
