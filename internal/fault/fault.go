// Package fault sorts errors into the kinds that decide the exit status.
package fault

import (
	"errors"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
)

// Kind is the exit status that an error leads to.
type Kind int

// The kinds. An error that has none is the system's.
const (
	KindFound Kind = 1 + iota
	KindUsage
	KindData
	KindDuplicate
	KindSystem
)

type kinded struct {
	kind    Kind
	message string
}

func (e *kinded) Error() string { return e.message }

// Found reports what a gate was told to fail on.
func Found(message string) error { return &kinded{KindFound, message} }

// Usage reports a wrong command line.
func Usage(message string) error { return &kinded{KindUsage, message} }

// Data reports input that is wrong, ambiguous or past a limit.
func Data(message string) error { return &kinded{KindData, message} }

// Duplicate reports two rows of one series with the same time.
func Duplicate(message string) error { return &kinded{KindDuplicate, message} }

// KindOf returns the kind of err.
func KindOf(err error) Kind {
	if e, ok := errors.AsType[*kinded](err); ok {
		return e.kind
	}
	return KindSystem
}

const longestQuote = 80

// Quote spells a user's value for a message: cut short, with control characters escaped.
func Quote[T ~string | ~[]byte](value T) string {
	if len(value) <= longestQuote {
		return strconv.Quote(string(value))
	}
	cut := longestQuote
	for cut > longestQuote-utf8.UTFMax && !utf8.RuneStart(value[cut]) {
		cut--
	}
	return strconv.Quote(string(value[:cut])) + "..."
}

// List quotes the first few names and counts the rest.
func List(names []string) string {
	const most = 24
	quoted := make([]string, 0, most+1)
	for _, name := range names[:min(most, len(names))] {
		quoted = append(quoted, Quote(name))
	}
	if len(names) > most {
		quoted = append(quoted, "and "+strconv.Itoa(len(names)-most)+" more")
	}
	return strings.Join(quoted, ", ")
}

// Count spells a number of things.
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

// Printable escapes whatever a terminal would obey rather than show.
func Printable(text string) string {
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == utf8.RuneError && size == 1 {
			out.WriteString(strings.Trim(strconv.QuoteToASCII(text[:size]), `"`))
		} else {
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}
