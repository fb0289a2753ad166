package report

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"tsthin/internal/fault"
	"tsthin/windowing"
)

// Text returns the report for people.
func (r *Check) Text() []byte {
	var sections []string
	switch {
	case r.Empty:
		sections = append(sections, "The input is empty.\n")
	case r.filled:
		sections = append(sections, r.overview(), r.columnTable(), r.findings())
	}
	if n := len(r.Mismatches); n > 0 {
		text := fmt.Sprintf("FOUND  %s that the manifest does not match\n", fault.Count(int64(n), "file"))
		for _, mismatch := range r.Mismatches[:min(n, 4*windowing.FewCases)] {
			text += "         " + fault.Printable(mismatch) + "\n"
		}
		sections = append(sections, text+"       mend: run the command that wrote the folder again\n")
	}
	return []byte(strings.Join(sections, "\n"))
}

func (r *Check) overview() string {
	text := fmt.Sprintf("%s in %s", fault.Count(r.Rows, "row"), fault.Count(r.Series, "series"))
	if r.Rows > 0 {
		text += fmt.Sprintf(", from %s to %s", r.FirstTime.Text, r.LastTime.Text)
	}
	if r.UsualStep.IsSet {
		text += ", usually " + r.UsualStep.Text + " apart"
	}
	return text + "\n"
}

func (r *Check) columnTable() string {
	rows := [][]string{{"column", "type", "nulls", "least", "greatest", ""}}
	for _, c := range r.Columns {
		note := ""
		if c.NullHint.IsSet {
			note = fmt.Sprintf("if %s means missing: --null=%[1]s", c.NullHint.Text)
		} else if c.Name == r.TimeColumn.Text {
			note = "the time"
		}
		rows = append(rows, []string{textValue(c.Name).String(), string(c.Type), humanize.Comma(c.Nulls), c.Least.String(), c.Greatest.String(), note})
	}
	return columns(rows)
}

func (r *Check) findings() string {
	duplicates, repeats, mendDuplicates := fault.Count(r.Duplicates, "duplicate"), r.Cases.Duplicates, "dedupe"
	if r.Conflicts > 0 {
		duplicates += fmt.Sprintf(", %s with other values than the first", humanize.Comma(r.Conflicts))
		repeats, mendDuplicates = r.Cases.Conflicts, "dedupe --on-duplicate last"
	}
	text := r.finding(r.Duplicates, duplicates, repeats, mendDuplicates, func(c Case) string {
		return fmt.Sprintf("%s again, as at %s", c.Time.Text, c.otherLine())
	})
	text += r.finding(r.Backward, fault.Count(r.Backward, "backward step"), r.Cases.Backward, "convert --sort --on-duplicate keep", func(c Case) string {
		return fmt.Sprintf("%s is %s before %s", c.Time.Text, c.Length.Text, c.otherLine())
	})
	if r.looksForGaps {
		mend := "resample --fill previous --size " + r.UsualStep.Text
		if r.UsualStep.IsNumber {
			mend = "resample --fill previous --size DURATION"
		}
		text += r.finding(r.Gaps, fault.Count(r.Gaps, "gap"), r.Cases.Gaps, mend, func(c Case) string {
			return fmt.Sprintf("nothing for %s, from %s to %s", c.Length.Text, c.OtherTime.Text, c.Time.Text)
		})
	}
	text += r.finding(r.BadRows, fault.Count(r.BadRows, "bad row"), r.Cases.BadRows, "", func(c Case) string { return c.Problem })
	// This comes first, since mending what are separate series would lose rows.
	switch {
	case r.likelyKey != "" && r.Conflicts+r.Backward > 0:
		return fmt.Sprintf("If %s tells separate series apart, mend nothing yet: check again with --by %s.\n\n", fault.Quote(r.likelyKey), fault.Argument(r.likelyKey)) + text
	case r.filesClash:
		return "If each file is a series of its own, mend nothing yet: check again with --file-column file --by file.\n\n" + text
	}
	return text
}

// otherLine leaves out the file if it is the same.
func (c Case) otherLine() string {
	file := c.Place[:strings.LastIndexByte(c.Place, ':')+1]
	if line, same := strings.CutPrefix(c.Other, file); same {
		return strings.TrimPrefix("line "+line, "line  ")
	}
	return c.Other
}

func (r *Check) finding(count int64, title string, first []Case, mend string, explain func(Case) string) string {
	if count == 0 {
		return "ok     " + title + "\n"
	}
	text := "FOUND  " + title + "\n"
	for _, c := range first {
		line := c.Place + ": " + explain(c)
		if c.Series != "" {
			line += " (" + c.Series + ")"
		}
		text += "         " + fault.Printable(line) + "\n"
	}
	if mend == "" {
		return text + "       mend: give --on-bad-row skip, or --null, to the command that reads it\n"
	}
	return text + strings.TrimRight("       mend: tsthin "+mend+" "+r.Arguments, " ") + "\n"
}
