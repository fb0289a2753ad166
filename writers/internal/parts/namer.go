package parts

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"tsthin/internal/fault"
	"tsthin/internal/manifest"
	"tsthin/internal/table"
)

// Namer turns keys into paths that stay inside the folder, and that differ even on a file system that ignores case.
// It remembers the names that it has given, so it is for one goroutine.
type Namer struct{ levels []level }

// level names the folders of one --split-by column.
type level struct {
	column string          // the column's name, escaped
	values map[Key]string  // the escaped value of each key so far
	taken  map[string]bool // the same values, as foldName returns them
}

// NewNamer returns a namer that repeats the spellings of the kept chunks, so that no key gets a second folder.
// Those chunks must be split by the same columns.
func NewNamer(columns []string, kept []manifest.File) *Namer {
	n := &Namer{}
	for _, column := range columns {
		// A name that starts with a point or an underscore would be hidden from readers.
		startsHidden := func(offset int) bool { return offset == 0 && column[0] < utf8.RuneSelf && !isAlphanumeric(column[0]) }
		l := level{column: escape(column, startsHidden), values: map[Key]string{}, taken: map[string]bool{}}
		l.remember(Key{IsNull: true}, table.NullPartition)
		n.levels = append(n.levels, l)
	}
	for _, chunk := range kept {
		for i, folder := range Parse(chunk.Path).Folders {
			column, value, _ := strings.Cut(folder.name, "=")
			n.levels[i].column = column
			n.levels[i].remember(folder.Key, value)
		}
	}
	return n
}

// maxNameBytes is the most bytes that common file systems allow in a name.
const maxNameBytes = 255

// Prefix returns what the chunks of a part have before their number. The period may be empty.
func (n *Namer) Prefix(keys []Key, period string) (string, error) {
	var path strings.Builder
	for i, key := range keys {
		folder := n.levels[i].column + "=" + n.levels[i].spell(key)
		if len(folder) > maxNameBytes {
			return "", fault.Data(fmt.Sprintf(
				"--split-by: %s is too long for a folder's name, which may have 255 bytes once escaped",
				fault.Quote(key.Value)))
		}
		path.WriteString(folder + "/")
	}
	return path.String() + cmp.Or(period, noPeriod) + "-", nil
}

func (l *level) remember(key Key, value string) {
	l.values[key] = value
	l.taken[foldName(value)] = true
}

// spell returns the value in the name of a key's folder. It escapes more characters only if the name would clash with
// an earlier one: first all of ASCII, and then all. For example, "A" becomes "%41" if "a" is taken.
func (l *level) spell(key Key) string {
	if value, known := l.values[key]; known {
		return value
	}
	text := key.Value
	// Windows drops a point at the end of a name.
	value := escape(text, func(offset int) bool { return text[offset:] == "." })
	if l.taken[foldName(value)] {
		value = escape(text, func(offset int) bool { return text[offset] < utf8.RuneSelf })
	}
	if l.taken[foldName(value)] {
		value = escape(text, func(int) bool { return true })
	}
	l.remember(key, value)
	return value
}

// foldName returns the same text for any two names that some file system treats as the same name.
// Windows compares upper case. macOS folds case, and ignores whether an accent is a character of its own.
func foldName(name string) string {
	return cases.Fold().String(strings.ToUpper(norm.NFD.String(name)))
}

func isAlphanumeric(b byte) bool {
	return '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
}

// isSafe reports whether a character needs no escape.
// Printable ones beyond ASCII are left alone, since Spark would unescape each of their bytes as a character.
func isSafe(r rune) bool {
	if r < utf8.RuneSelf {
		return isAlphanumeric(byte(r)) || r == '-' || r == '_' || r == '.'
	}
	return r != utf8.RuneError && unicode.IsGraphic(r)
}

// escape percent-escapes the characters that are not safe, and those for whose offset mustEscape returns true.
func escape(text string, mustEscape func(offset int) bool) string {
	var out strings.Builder
	for offset := 0; offset < len(text); {
		r, size := utf8.DecodeRuneInString(text[offset:])
		if isSafe(r) && !mustEscape(offset) {
			out.WriteRune(r)
		} else {
			for _, b := range []byte(text[offset : offset+size]) {
				fmt.Fprintf(&out, "%%%02X", b)
			}
		}
		offset += size
	}
	return out.String()
}
