package pipeline

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"tsthin/commands/internal/pipeline/exec"
	"tsthin/internal/fault"
	"tsthin/windowing/series"
)

// jobReport is what there is to say about a job that has succeeded.
type jobReport struct {
	writesRows bool
	totals     exec.Totals
	rowsOut    int64

	timeColumns, valueColumns []string

	droppedLines, repeatedLines int64
	sortCause                   string
	skipped                     int64
	firstSkipped                string
	notes                       []string
}

// noteColumns notes the columns that the job took, and those that it left out.
func (s *jobReport) noteColumns(o *Options, scope Scope, p *attemptPlan) {
	in := p.jobInput
	values := p.Results.Values
	s.timeColumns = in.Names(in.TimeColumns)
	s.valueColumns = in.Names(values)
	noneWasNamed := scope != NamedColumns && len(o.Read.Numeric) == 0
	tookDefaults := noneWasNamed && len(values) > 0 && !p.Needs.Canonical
	leftOut := slices.DeleteFunc(in.Except(in.TimeColumns, in.Keys, values, in.Unselected()),
		func(column int) bool { return !in.Columns[column].ReadsAsNumbers() })
	if tookDefaults && len(leftOut) > 0 {
		s.notes = append(s.notes, "took no values from what looks like labels: "+fault.List(in.Names(leftOut))+" (see -y and --by)")
	}
	s.notes = append(s.notes, p.Notes...)
}

// report writes one line on what the run did unasked or left out, and the closing line.
func (s *jobReport) report(o *Options, elapsed time.Duration) {
	if o.Quiet {
		return
	}
	notes := slices.Clone(o.Notes)
	if s.droppedLines > 0 {
		notes = append(notes, "dropped "+fault.Count(s.droppedLines, "title, comment or unit line"))
	}
	if s.repeatedLines > 0 {
		notes = append(notes, "dropped "+fault.Count(s.repeatedLines, "repeated header line"))
	}
	if s.sortCause != "" {
		notes = append(notes, "sorted the input by time, which steps back at "+s.sortCause)
	}
	if s.skipped > 0 {
		notes = append(notes, fmt.Sprintf("skipped %s, the first at %s", fault.Count(s.skipped, "bad row"), s.firstSkipped))
	}
	if s.totals.Duplicates > 0 {
		notes = append(notes, duplicatesNote(s.totals.Duplicates, o.Policy))
	}
	notes = append(notes, s.notes...)
	if len(notes) > 0 {
		Say(*o, strings.Join(notes, "; "))
	}
	if o.Verbose || o.StderrIsTerminal {
		Say(*o, s.closingLine(elapsed))
	}
}

func duplicatesNote(count int64, policy series.Policy) string {
	if policy == series.Merge {
		return fmt.Sprintf("merged %s, leaving one row for each time", fault.Count(count, "duplicate"))
	}
	return fmt.Sprintf("dropped %s, keeping the %s of each time", fault.Count(count, "duplicate"), policy)
}

// Say writes a line on stderr.
func Say(o Options, line string) { _, _ = fmt.Fprintln(o.Stderr, "tsthin: "+fault.Printable(line)) }

func (s *jobReport) closingLine(elapsed time.Duration) string {
	line := fault.Count(s.totals.RowsIn, "row") + " in"
	if s.writesRows {
		line += ", " + humanize.Comma(s.rowsOut) + " out"
	}
	if len(s.timeColumns) > 0 {
		line += "; time: " + fault.List(s.timeColumns)
	}
	if len(s.valueColumns) > 0 {
		line += "; values: " + fault.List(s.valueColumns)
	}
	return fmt.Sprintf("%s; %.2f s", line, elapsed.Seconds())
}
