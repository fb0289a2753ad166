package fault

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
)

// longestQuote is how many bytes of a value a message shows.
const longestQuote = 80

// Quote spells a user's value for a message: cut short, with control characters escaped.
func Quote[T ~string | ~[]byte](value T) string {
	if len(value) <= longestQuote {
		return strconv.Quote(string(value))
	}
	// The cut moves back to the start of a character.
	cut := longestQuote
	for cut > longestQuote-utf8.UTFMax && !utf8.RuneStart(value[cut]) {
		cut--
	}
	return strconv.Quote(string(value[:cut])) + "..."
}

// List quotes the first few names and counts the rest.
func List(names []string) string {
	const maxListed = 24
	quoted := make([]string, 0, maxListed+1)
	for _, name := range names[:min(maxListed, len(names))] {
		quoted = append(quoted, Quote(name))
	}
	if len(names) > maxListed {
		quoted = append(quoted, "and "+strconv.Itoa(len(names)-maxListed)+" more")
	}
	return strings.Join(quoted, ", ")
}

// Enumerate joins words as in "a, b and c". There must be at least one.
func Enumerate(words []string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " and " + words[last]
}

// Count spells a number of things, such as "1 row" or "1,200 rows".
func Count(n int64, thing string) string {
	if n != 1 && !strings.HasSuffix(thing, "s") {
		thing += "s"
	}
	return humanize.Comma(n) + " " + thing
}

// Argument spells a value so that it can be pasted into a shell after a flag.
func Argument(value string) string {
	needsQuotes := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.,/=:+", r)
	}
	if value != "" && !strings.ContainsFunc(value, needsQuotes) {
		return value
	}
	return "'" + strings.ReplaceAll(Printable(value), "'", `'\''`) + "'"
}

// Printable escapes what a terminal would obey rather than show: control characters, and marks that change the direction of text.
// It also escapes bytes that are not UTF-8.
func Printable(text string) string {
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		isInvalid := r == utf8.RuneError && size == 1
		if isInvalid || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			out.WriteString(strings.Trim(strconv.QuoteToASCII(text[:size]), `"`))
		} else {
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}
