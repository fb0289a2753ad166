package infer

import (
	"bytes"
	"fmt"
	"regexp"
	"time"

	"tsthin/internal/fault"
	"tsthin/internal/timestamp"
)

// Two kinds of span would be misread in silence, so the probe looks for them.
var (
	// A span without blanks, such as 09:00-09:30, is also a time with an offset from UTC.
	// But no zone's offset keeps pace with the clock from row to row, as the end of a span does.
	clockAndOffset = regexp.MustCompile(`(\d\d?:\d\d(?::\d\d)?)-(\d\d?:\d\d)$`)
	// A span stands for its start, which in 1:00 - 1:30 PM would be read as 01:00.
	afternoonEnd = regexp.MustCompile(`(?:^|[ T])(\d\d?:\d\d(?::\d\d)?) [-–] (\d\d?:\d\d(?::\d\d)?) ?(?i:pm)$`)
)

// spanTally gathers the signs of both kinds.
type spanTally struct {
	afternoon string // the first cell whose start may share the PM of its end

	// These describe the cells that match clockAndOffset and, taken as spans, are as long as the first of them.
	first        string
	firstStart   time.Duration
	length       time.Duration
	count        int
	startsDiffer bool
}

func (s *spanTally) add(text []byte) {
	if s.afternoon == "" && mayShareAfternoon(text) {
		s.afternoon = string(text)
	}
	// This spares most cells the regular expression.
	if !bytes.Contains(lastBytes(text, len("-09:30")), []byte("-")) {
		return
	}
	match := clockAndOffset.FindSubmatch(text)
	if match == nil {
		return
	}
	start, _ := timestamp.TimeOfDay(match[1])
	end, _ := timestamp.TimeOfDay(match[2])
	if s.count == 0 {
		s.first = string(text)
		s.firstStart = start
		s.length = end - start
	}
	if end > start && end-start == s.length {
		s.count++
		s.startsDiffer = s.startsDiffer || start != s.firstStart
	}
}

func lastBytes(text []byte, count int) []byte { return text[max(len(text)-count, 0):] }

// mayShareAfternoon reports whether a span has PM only at its end, and would still run forward if the start had it too.
func mayShareAfternoon(text []byte) bool {
	if !bytes.EqualFold(lastBytes(text, len("pm")), []byte("pm")) {
		return false
	}
	match := afternoonEnd.FindSubmatch(text)
	if match == nil {
		return false
	}
	start, _ := timestamp.TimeOfDay(match[1])
	end, _ := timestamp.TimeOfDay(match[2])
	return time.Hour <= start && start < end && end < 12*time.Hour
}

// refuseMisreadSpans fails if a probed time column holds spans of either kind.
func (in *inference) refuseMisreadSpans(column int) error {
	p := in.profiles[column]
	name := fault.Quote(in.schema.Columns[column].Name)
	switch {
	case p.spans.afternoon != "":
		const message = "column %s holds spans such as %s, whose PM may belong to the start too; write AM or PM at both ends"
		return fault.Usage(fmt.Sprintf(message, name, fault.Quote(p.spans.afternoon)))
	case p.spans.startsDiffer && p.mostly(p.spans.count):
		const message = "column %s seems to hold spans such as %s, whose ends would be read as offsets from UTC; " +
			"put a blank on each side of the dash, or if they are offsets, give a --time-format with %%z"
		return fault.Usage(fmt.Sprintf(message, name, fault.Quote(p.spans.first)))
	}
	return nil
}
