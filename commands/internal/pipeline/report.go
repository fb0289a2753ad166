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

	droppedLines, repeatedLines int64  // title, comment or unit lines; and repeats of the header
	sortCause                   string // where the input steps back, if that made the driver sort it
	skipped                     int64  // how many bad rows were skipped
	firstSkipped                string // the place of the first skipped row
	notes                       []string
}

// newReport describes an attempt whose main pass has succeeded.
func (d *driver) newReport(p *attemptPlan, counts rowCounts) jobReport {
	report := jobReport{writesRows: d.output != nil, totals: counts.Totals, repeatedLines: d.dataset.RepeatedLines()}
	if counts.skipped.Count > 0 && !p.ReportsBadRows {
		report.skipped = counts.skipped.Count
		report.firstSkipped = d.table.SpellPlace(counts.skipped.First[0].Place)
	}
	report.noteColumns(d.options, d.job.Scope, p)
	return report
}

// noteColumns notes the columns that the job took, and those that it left out.
func (r *jobReport) noteColumns(o *Options, scope Scope, p *attemptPlan) {
	in := p.jobInput
	values := p.Results.Values
	r.timeColumns = in.Names(in.TimeColumns)
	r.valueColumns = in.Names(values)
	noneWasNamed := scope != NamedColumns && len(o.Read.Numeric) == 0
	comparesCells := p.Needs.Canonical // Such a job, like dedupe, takes columns of every kind.
	tookDefaults := noneWasNamed && len(values) > 0 && !comparesCells
	leftOut := slices.DeleteFunc(in.Except(in.TimeColumns, in.Keys, values, in.Unselected()),
		func(column int) bool { return !in.Columns[column].ReadsAsNumbers() })
	if tookDefaults && len(leftOut) > 0 {
		r.notes = append(r.notes, "took no values from what looks like labels: "+fault.List(in.Names(leftOut))+" (see -y and --by)")
	}
	r.notes = append(r.notes, p.Notes...)
	r.noteMixedUnits(in, slices.Concat(in.TimeColumns, values))
}

// noteMixedUnits notes each column to which the files' unit rows give different units. That cannot be refused,
// since they may be two spellings of one unit.
func (r *jobReport) noteMixedUnits(in *Input, columns []int) {
	for _, column := range columns {
		if units := in.UnitsOf(column); len(units) > 1 {
			const note = "column %s has the units %s in different files, and no unit is converted"
			r.notes = append(r.notes, fmt.Sprintf(note, fault.Quote(in.Columns[column].Name), fault.List(units)))
		}
	}
}

// print writes up to two lines on stderr. The first has notes on what the run left out, or did without being asked.
// The second is the closing line, with the counts of rows.
func (r *jobReport) print(o *Options, elapsed time.Duration) {
	if o.Quiet {
		return
	}
	notes := slices.Clone(o.Notes)
	if r.droppedLines > 0 {
		notes = append(notes, "dropped "+fault.Count(r.droppedLines, "title, comment or unit line"))
	}
	if r.repeatedLines > 0 {
		notes = append(notes, "dropped "+fault.Count(r.repeatedLines, "repeated header line"))
	}
	if r.sortCause != "" {
		notes = append(notes, "sorted the input by time, which steps back at "+r.sortCause)
	}
	if r.skipped > 0 {
		notes = append(notes, fmt.Sprintf("skipped %s, the first at %s", fault.Count(r.skipped, "bad row"), r.firstSkipped))
	}
	if r.totals.Duplicates > 0 {
		notes = append(notes, duplicatesNote(r.totals.Duplicates, o.Policy))
	}
	notes = append(notes, r.notes...)
	if len(notes) > 0 {
		Say(*o, strings.Join(notes, "; "))
	}
	if o.Verbose || o.StderrIsTerminal {
		Say(*o, r.closingLine(elapsed))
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

func (r *jobReport) closingLine(elapsed time.Duration) string {
	line := fault.Count(r.totals.RowsIn, "row") + " in"
	if r.writesRows {
		line += ", " + humanize.Comma(r.rowsOut) + " out"
	}
	if len(r.timeColumns) > 0 {
		line += "; time: " + fault.List(r.timeColumns)
	}
	if len(r.valueColumns) > 0 {
		line += "; values: " + fault.List(r.valueColumns)
	}
	return fmt.Sprintf("%s; %.2f s", line, elapsed.Seconds())
}
