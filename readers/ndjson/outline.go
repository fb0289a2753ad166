package ndjson

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"tsthin/internal/number"
	"tsthin/internal/timestamp"
)

// outline is the shape of a JSON value, as far as the start of a file shows it.
type outline struct {
	kind        jsontext.Kind
	step        string     // its key as a step of a jq path
	text        string     // of a string or a number, without quotes
	size        int64      // in bytes
	length      int        // how many members or elements it has
	isTruncated bool       // the value is incomplete, since the head ends or is damaged within it
	items       []*outline // the members of an object, or the first elements of an array
}

// keptElements is how many elements of an array are outlined. Two are enough to find the time in a pair such as [value, time].
const keptElements = 2

// readOutline outlines the decoder's next value. After an error, it returns the outline of what it has read so far.
func readOutline(decoder *jsontext.Decoder) (*outline, error) {
	o := &outline{kind: decoder.PeekKind()}
	start := decoder.InputOffset()
	var err error
	switch {
	case decoder.StackDepth() > deepestNesting:
		err = decoder.SkipValue()
	case o.kind == '{':
		err = o.readItems(decoder, '}')
	case o.kind == '[':
		err = o.readItems(decoder, ']')
	default:
		var value jsontext.Value
		value, err = decoder.ReadValue()
		o.text = strings.Trim(string(value), `"`)
	}
	o.size = decoder.InputOffset() - start
	o.isTruncated = err != nil
	return o, err
}

func (o *outline) readItems(decoder *jsontext.Decoder, end jsontext.Kind) error {
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() != end {
		err = o.readItem(decoder)
	}
	if err == nil {
		_, err = decoder.ReadToken()
	}
	return err
}

func (o *outline) readItem(decoder *jsontext.Decoder) error {
	step := ""
	if o.kind == '{' {
		key, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		step = jqStep(key)
	}
	o.length++
	if o.kind == '[' && o.length > keptElements {
		return decoder.SkipValue()
	}
	item, err := readOutline(decoder)
	item.step = step
	o.items = append(o.items, item)
	return err
}

// jqStep spells a quoted key as a step of a path, for use within a shell's single quotes.
func jqStep(key []byte) string {
	name := string(key[1 : len(key)-1])
	isOther := func(r rune) bool { return r >= utf8.RuneSelf || !isLetter(byte(r)) && !isDigit(byte(r)) && r != '_' }
	if name != "" && !isDigit(name[0]) && !strings.ContainsFunc(name, isOther) {
		return "." + name
	}
	return "." + strings.ReplaceAll(string(key), "'", `\u0027`)
}

// first returns the first member or element, or an empty outline if there is none.
func (o *outline) first() *outline {
	if len(o.items) == 0 {
		return new(outline)
	}
	return o.items[0]
}

func (o *outline) isArrayOf(kind jsontext.Kind) bool { return o.kind == '[' && o.first().kind == kind }

// listsObjects reports whether the value is or holds an array of several objects.
func (o *outline) listsObjects() bool {
	return o.isArrayOf('{') && o.length > 1 || slices.ContainsFunc(o.items, (*outline).listsObjects)
}

// timeStep matches the keys under which any number is a time.
var timeStep = regexp.MustCompile(`(?i)^\.(?:t|ts)$|(?:time|date|stamp)s?"?$`)

// isTime reports whether the value is a date or an epoch count. Any number counts if step, its key, is the name of a time.
func (o *outline) isTime(step string) bool {
	if o.kind == '0' && timeStep.MatchString(step) {
		return true
	}
	return spellsTime(o.text)
}

func spellsTime(text string) bool {
	if count, err := strconv.ParseFloat(text, 64); err == nil {
		return timestamp.EpochUnit(count) != 0
	}
	return timestamp.Spelling{}.LooksLikeDate([]byte(text))
}

// hasTime reports whether an object or an array has a time among its direct values.
func (o *outline) hasTime() bool {
	return slices.ContainsFunc(o.items, func(item *outline) bool { return item.isTime(item.step) })
}

// isKeyedByTime reports whether the value is an object whose keys are times, judging by the first key.
func (o *outline) isKeyedByTime() bool {
	return o.kind == '{' && o.length > 1 && spellsTime(strings.Trim(o.first().step, `."`))
}

// holdsOnlyQuotedNumbers reports whether all values are strings such as "1.5". Strings are read as text,
// so such a row would have no numeric column.
func (o *outline) holdsOnlyQuotedNumbers() bool {
	return !slices.ContainsFunc(o.items, func(item *outline) bool {
		text := []byte(item.text)
		return item.kind != '"' || !number.IsShort(text) || number.LooksLikeIdentifier(text)
	})
}
