package timestamp

import (
	"slices"
	"strings"
)

// Some patterns that Parse does not know, but that leave no doubt about the order of day and month.
var (
	suggestedDates = []string{
		"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y_%m_%d", "%Y:%m:%d", "%Y %m %d", "%Y%m%d", "%Y-%j", "%Y-%b-%d", "%Y %b %d",
		"%d.%m.%Y", "%d/%b/%Y", "%d-%b-%Y", "%d%b%Y", "%a, %d %b %Y", "%a %d %b %Y", "%a %b %d %Y", "%A, %B %d, %Y",
		"%b %Y", "%b-%Y", "%Y/%m", "%b %d",
	}
	suggestedGaps   = []string{" ", "T", "_", "-", ":", " - ", ", "}
	suggestedClocks = []string{
		"%H:%M", "%H:%M:%S%.f", "%H:%M:%S%.f %z", "%H:%M:%S:%f", "%I:%M %p", "%I:%M:%S %p",
		"%H-%M-%S", "%H.%M", "%H.%M.%S", "%H_%M_%S", "%H", "%H%M", "%H%M%S",
	}
	suggestedWholes = []string{"%a %b %d %H:%M:%S %Y", "%a %b %d %H:%M:%S %z %Y"}
)

// SuggestFormat returns a format that reads text, or "". A last word that no code stands for, such as a zone's name,
// becomes a part of it.
func SuggestFormat(text []byte) Format {
	if format := suggestFormat(text, ""); format != "" {
		return format
	}
	text = spanStart(text)
	word := string(text[strings.LastIndexByte(string(text), ' ')+1:])
	name := cursor{text: []byte(strings.Trim(word, "()"))}
	if len(name.word()) == 0 || !name.done() {
		return ""
	}
	return suggestFormat(text, " "+word)
}

func suggestFormat(text []byte, suffix string) Format {
	reads := func(pattern string) bool {
		_, err := Format(pattern + suffix).parse(text)
		return err == nil
	}
	for _, patterns := range [][]string{suggestedDates, suggestedWholes} {
		for _, pattern := range patterns {
			if reads(pattern) {
				return Format(pattern + suffix)
			}
		}
	}
	for _, clock := range suggestedClocks {
		if strings.Contains(clock, ":") && reads(clock) {
			return Format(clock + suffix)
		}
	}
	for _, date := range suggestedDates {
		for _, gap := range suggestedGaps {
			for _, clock := range suggestedClocks {
				if reads(date + gap + clock) {
					return Format(date + gap + clock + suffix)
				}
			}
		}
	}
	return ""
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
