package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"tsthin/algo/measure"
	"tsthin/internal/fault"
)

// Text returns the report for people.
func (r *Check) Text() []byte {
	var sections []string
	if r.filled {
		sections = append(sections, r.overview(), r.columnTable(), r.remedies()+r.findings())
	}
	if r.Empty {
		sections = append(sections, "FOUND  no rows: the input is empty\n")
	}
	if len(r.Mismatches) > 0 {
		sections = append(sections, r.mismatches())
	}
	return []byte(strings.Join(sections, "\n"))
}

// The lines below a finding's title are indented, its cases more than its advice.
const (
	caseIndent   = "         "
	adviceIndent = "       "
)

func (r *Check) mismatches() string {
	const maxListed = 4 * measure.MaxCases
	count := len(r.Mismatches)
	text := fmt.Sprintf("FOUND  %s that the manifest does not match\n", fault.Count(int64(count), "file"))
	for _, mismatch := range r.Mismatches[:min(count, maxListed)] {
		text += caseIndent + fault.Printable(mismatch) + "\n"
	}
	return text + adviceIndent + "mend: run the command that wrote the folder again\n"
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
		name := textValue(c.Name).String()
		rows = append(rows, []string{name, string(c.Type), humanize.Comma(c.Nulls), c.Least.String(), c.Greatest.String(), note})
	}
	return align(rows)
}

// remedies suggests flags under which some findings would vanish, such as a forgotten --by.
// They are printed before the findings, since mending an input that was only misread would lose rows.
func (r *Check) remedies() string {
	var text strings.Builder
	for _, remedy := range r.Remedies {
		sentence := fmt.Sprintf("If %s, mend nothing yet: check again with %s.", remedy.If, remedy.Flags)
		text.WriteString(fault.Printable(sentence) + "\n\n")
	}
	return text.String()
}

func (r *Check) findings() string {
	text := r.duplicates()
	text += spellFinding(r.Backward, fault.Count(r.Backward, "backward step"), r.Cases.Backward, Case.stepBack,
		"mend: "+r.command("convert --sort --on-duplicate keep"))
	if r.looksForGaps {
		text += r.gaps()
	}
	text += spellFinding(r.BadRows, fault.Count(r.BadRows, "bad row"), r.Cases.BadRows, Case.problem,
		"mend: --null WORD keeps the rows in which a word means missing; --on-bad-row skip drops the rest")
	if r.NonFinite > 0 {
		text += spellFinding(r.NonFinite, fault.Count(r.NonFinite, "non-finite value"), r.Cases.NonFinite, Case.problem)
	}
	return text
}

func (r *Check) duplicates() string {
	title := fault.Count(r.Duplicates, "duplicate")
	if r.Conflicts == 0 {
		return spellFinding(r.Duplicates, title, r.Cases.Duplicates, Case.repeat, "mend: "+r.command("dedupe"))
	}
	title += fmt.Sprintf(", %s with other values than the first", humanize.Comma(r.Conflicts))
	return spellFinding(r.Duplicates, title, r.Cases.Conflicts, Case.repeat,
		"to keep every row: give --on-duplicate keep to the command that reads it",
		fmt.Sprintf("to drop %s: %s", fault.Count(r.Duplicates, "row"), r.command("dedupe --on-duplicate last")))
}

func (r *Check) gaps() string {
	size := r.UsualStep.Text
	if r.UsualStep.IsNumber || !r.UsualStep.IsSet {
		size = "DURATION"
	}
	var advice []string
	// Filling does nothing for a gap at --from or --to.
	if slices.ContainsFunc(r.Cases.Gaps, func(c Case) bool { return c.Other != "" }) {
		advice = append(advice, "for a regular grid of means: "+r.command("resample --fill previous --size "+size))
	}
	return spellFinding(r.Gaps, fault.Count(r.Gaps, "gap"), r.Cases.Gaps, Case.gap, advice...)
}

// command spells a command line that reads the same input in the same way.
func (r *Check) command(words string) string {
	return strings.TrimRight("tsthin "+words+" "+r.Arguments, " ")
}

func (c Case) problem() string { return c.Problem }

func (c Case) repeat() string { return fmt.Sprintf("%s again, as at %s", c.Time.Text, c.otherLine()) }

func (c Case) stepBack() string {
	return fmt.Sprintf("%s is %s before %s", c.Time.Text, c.Length.Text, c.otherLine())
}

func (c Case) gap() string {
	return fmt.Sprintf("nothing for %s, from %s to %s", c.Length.Text, c.OtherTime.Text, c.Time.Text)
}

// otherLine names the earlier row, without its file if that is the same. A place is FILE:LINE, or FILE: row N for Parquet.
func (c Case) otherLine() string {
	file := c.Place[:strings.LastIndexByte(c.Place, ':')+1]
	line, isSameFile := strings.CutPrefix(c.Other, file)
	if !isSameFile {
		return c.Other
	}
	if row, isParquetRow := strings.CutPrefix(line, " "); isParquetRow {
		return row
	}
	return "line " + line
}

// spellFinding returns the section for one kind of finding: its title and, unless count is zero, its first cases and the advice.
func spellFinding(count int64, title string, first []Case, explain func(Case) string, advice ...string) string {
	if count == 0 {
		return "ok     " + title + "\n"
	}
	text := "FOUND  " + title + "\n"
	for _, c := range first {
		line := c.Place + ": " + explain(c)
		if c.Series != "" {
			line += " (" + c.Series + ")"
		}
		text += caseIndent + fault.Printable(line) + "\n"
	}
	for _, line := range advice {
		text += adviceIndent + line + "\n"
	}
	return text
}
