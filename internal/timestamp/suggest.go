package timestamp

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"sync"
)

// These are the pieces of the formats that can be suggested.
var (
	suggestedDates = []string{
		"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y_%m_%d", "%Y:%m:%d", "%Y%m%d", "%Y %m %d", "%Y-%j", "%Y-%b-%d", "%Y %b %d",
		"%d.%m.%Y", "%d.%m.%y", "%d/%b/%Y", "%d-%b-%Y", "%d-%b-%y", "%d%b%Y", "%b %d, %Y",
		"%a, %d %b %Y", "%a %d %b %Y", "%a %b %d %Y", "%A, %B %d, %Y", "%b %Y", "%b-%Y", "%Y/%m", "%b %d",
	}
	// These dates differ only in the order of their numbers. They are suggested only together with a time of day.
	doubtfulDates = []string{
		"%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d/%m/%y", "%m/%d/%y", "%y/%m/%d", "%d-%m-%y", "%m-%d-%y", "%y-%m-%d",
		"%d/%m", "%m/%d", "%d-%m", "%m-%d",
	}
	suggestedGaps   = []string{" ", "T", "_", "-", ":", " - ", ", ", " @ ", " at "}
	suggestedClocks = []string{
		"%H:%M", "%H:%M:%S%.f", "%H:%M:%S%.f %z", "%H:%M:%S:%f", "%I:%M %p", "%I:%M:%S%.f %p",
		"%H-%M-%S", "%H.%M", "%H.%M.%S%.f", "%H_%M_%S", "%H", "%H%M", "%H%M%S",
	}
	suggestedWholes = []string{"%a %b %d %H:%M:%S %Y", "%a %b %d %H:%M:%S %z %Y", "%a %b %d %I:%M:%S %p %z %Y", "%H.%M.%S%.f"}
)

// suggestedFormats returns all patterns that are tried, the plainest first.
var suggestedFormats = sync.OnceValue(func() []string {
	formats := slices.Concat(suggestedWholes, suggestedDates)
	for _, clock := range suggestedClocks {
		if strings.Contains(clock, ":") {
			formats = append(formats, clock)
		}
	}
	for _, date := range slices.Concat(suggestedDates, doubtfulDates) {
		for _, gap := range suggestedGaps {
			for _, clock := range suggestedClocks {
				formats = append(formats, date+gap+clock)
			}
		}
	}
	return formats
})

// SuggestFormats returns the format that reads the most cells, if that is at least half of them.
// After it come those that read as many with the day, the month and the year in another order.
func SuggestFormats(cells [][]byte) []Format {
	if formats := bestFormats(cells, ""); formats != nil {
		return formats
	}
	return SuggestLiteralFormats(cells)
}

// SuggestLiteralFormats is SuggestFormats for cells that all end in the same word, such as a zone's name. The word becomes
// literal text in the format.
func SuggestLiteralFormats(cells [][]byte) []Format {
	if len(cells) == 0 {
		return nil
	}
	text := spanStart(cells[len(cells)/2])
	word := text[bytes.LastIndexByte(text, ' ')+1:]
	name := cursor{text: bytes.Trim(word, "()")}
	if len(name.word()) == 0 || !name.done() {
		return nil
	}
	// A word that changes from row to row means something, which the format would lose.
	others := slices.DeleteFunc(slices.Clone(cells), func(cell []byte) bool { return bytes.HasSuffix(spanStart(cell), word) })
	if 10*len(others) > len(cells) {
		return nil
	}
	return bestFormats(cells, " "+string(word))
}

// bestFormats is SuggestFormats with a suffix added to each pattern.
func bestFormats(cells [][]byte, suffix string) []Format {
	if len(cells) == 0 {
		return nil
	}
	var best []Format
	bestCount := (len(cells) - 1) / 2 // To exceed this, a format must read at least half of the cells.
	for _, pattern := range suggestedFormats() {
		format := Format(pattern + suffix)
		// The cell in the middle is the least likely to be a title or a total.
		if !format.Reads(cells[len(cells)/2]) {
			continue
		}
		count := 0
		for _, cell := range cells {
			if format.Reads(cell) {
				count++
			}
		}
		if count > bestCount {
			best = []Format{format}
			bestCount = count
		} else if count == bestCount && best != nil && format.isReorderingOf(best[0]) {
			best = append(best, format)
		}
	}
	return best
}

// Reads reports whether text is a real time in this format.
func (format Format) Reads(text []byte) bool {
	r, err := format.parse(text)
	if errors.Is(err, ErrSyntax) {
		r, err = format.parseSpan(text)
	}
	// %z takes any short word for a zone's name, also PM or Uhr. Here, a name must have three or more letters, all capitals.
	name := text[r.zoneName.start:r.zoneName.end]
	return err == nil && (len(name) == 0 || len(name) >= len("CET") && bytes.Equal(name, bytes.ToUpper(name)))
}

// reorders reports whether two formats differ only in the places of the day, the month and a short year.
func (format Format) isReorderingOf(other Format) bool {
	alike := strings.NewReplacer("%m", "%d", "%y", "%d")
	return alike.Replace(string(format)) == alike.Replace(string(other))
}

// DateFormat returns the format of a date that has no time of day, or "" if that is in doubt.
func DateFormat(date []byte, order Order) Format {
	patterns := map[Order][]string{
		DayFirst:   {"%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y"},
		MonthFirst: {"%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y"},
	}
	for _, pattern := range slices.Concat(patterns[order], suggestedDates) {
		if Format(pattern).Matches(date) {
			return Format(pattern)
		}
	}
	return ""
}
