package table

import "bytes"

// A series' key is the text of its one key column, or each column's text after its length.
// Samples and shards are drawn from these bytes, so the form must never change.

// emptyString stands for a text of no bytes, since that is how a null looks. It is not UTF-8, so no real text has it.
var emptyString = []byte{0xff, 0}

// KeyPart returns what one column gives a row's key.
func (c *Texts) KeyPart(row int) []byte {
	text := c.At(row)
	if len(text) == 0 && !c.IsNull(row) {
		return emptyString
	}
	return text
}

// AppendKey appends the key that some columns give a row.
func AppendKey(dst []byte, columns []Texts, row int) []byte {
	const wide = 64
	for i := range columns {
		c := &columns[i]
		span := c.Spans[row]
		size := int(span.End - span.Start)
		// Copying a fixed width and cutting it short takes neither a call nor a branch on the size.
		isUsual := 0 < size && size <= wide && int(span.Start)+wide <= len(c.Base) && cap(dst)-len(dst) > wide
		switch {
		case isUsual:
			if len(columns) > 1 {
				dst = append(dst, byte(size))
			}
			text := [wide]byte(c.Base[span.Start:])
			*(*[wide]byte)(dst[len(dst) : len(dst)+wide]) = text
			dst = dst[:len(dst)+size]
		case len(columns) > 1:
			dst = PackBytes(dst, c.KeyPart(row))
		default:
			dst = append(dst, c.KeyPart(row)...)
		}
	}
	return dst
}

// CutKey takes the next column's text off a key that has so many columns in all.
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
