package table

import "bytes"

// With one key column, a series' key is the text of its cell. With several, it is each cell's text after that text's length.
// Samples and shards are chosen by these bytes, so the form must never change.

// emptyString stands for an empty text in a key, where no bytes at all mean a null. It is not UTF-8, so no real text equals it.
var emptyString = []byte{0xff, 0}

// KeyPart returns the bytes that stand for a row's cell in its key.
func (c *Texts) KeyPart(row int) []byte {
	text := c.At(row)
	if len(text) == 0 && !c.IsNull(row) {
		return emptyString
	}
	return text
}

// AppendKey appends the key that some columns give a row.
func AppendKey(dst []byte, columns []Texts, row int) []byte {
	const copyWidth = 64
	for i := range columns {
		c := &columns[i]
		span := c.Spans[row]
		size := int(span.End - span.Start)
		// It is quicker to copy a fixed width and then cut dst short: that needs neither a call nor a branch on the size.
		canCopyFixedWidth := 0 < size && size <= copyWidth &&
			int(span.Start)+copyWidth <= len(c.Base) && cap(dst)-len(dst) > copyWidth
		switch {
		case canCopyFixedWidth:
			if len(columns) > 1 {
				dst = append(dst, byte(size))
			}
			text := [copyWidth]byte(c.Base[span.Start:])
			*(*[copyWidth]byte)(dst[len(dst) : len(dst)+copyWidth]) = text
			dst = dst[:len(dst)+size]
		case len(columns) > 1:
			dst = PackBytes(dst, c.KeyPart(row))
		default:
			dst = append(dst, c.KeyPart(row)...)
		}
	}
	return dst
}

// CutKey takes the next column's text off a key. columns is the number of columns in the whole key.
func CutKey(key []byte, columns int) (text []byte, isNull bool, rest []byte) {
	part := key
	if columns > 1 {
		part, rest = UnpackBytes(key)
	}
	if bytes.Equal(part, emptyString) {
		return nil, false, rest
	}
	return part, len(part) == 0, rest
}

// SplitKey returns the text of each column of a key.
func SplitKey(key []byte, columns int) []string {
	parts := make([]string, columns)
	for i := range parts {
		text, _, rest := CutKey(key, columns)
		parts[i] = string(text)
		key = rest
	}
	return parts
}
