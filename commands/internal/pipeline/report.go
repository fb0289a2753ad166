package pipeline

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"tsthin/internal/fault"
)

// tally is what the latest attempt counted.
type tally struct {
	in, out, skipped, settled int64
	firstSkipped              string
	notes                     []string
}

// report writes one line on what the run did unasked or left out, and the closing line.
func (r *runner) report() {
	if r.progress.stop(); r.Quiet {
		return
	}
	notes := slices.Clone(r.Notes)
	if dropped := r.input.DroppedLines(); dropped > 0 {
		notes = append(notes, "dropped "+fault.Count(dropped, "title, comment or unit line"))
	}
	if repeated := r.input.RepeatedLines(); repeated > 0 {
		notes = append(notes, "dropped "+fault.Count(repeated, "repeated header line"))
	}
	if r.sortCause != "" {
		notes = append(notes, "sorted the input by time, which steps back at "+r.sortCause)
	}
	if r.tally.skipped > 0 {
		notes = append(notes, fmt.Sprintf("skipped %s, the first at %s", fault.Count(r.tally.skipped, "bad row"), r.tally.firstSkipped))
	}
	if r.tally.settled > 0 {
		notes = append(notes, fmt.Sprintf("dropped %s, keeping the %s of each time", fault.Count(r.tally.settled, "duplicate"), r.Policy))
	}
	if r.task != nil {
		notes = slices.Concat(notes, r.leftOutNumbers(), r.task.Notes, r.tally.notes)
	}
	if len(notes) > 0 {
		Say(r.Options, strings.Join(notes, "; "))
	}
	if r.Verbose || r.IsTerminal {
		Say(r.Options, r.closingLine())
	}
}

// leftOutNumbers names the columns that a user may have expected among the default value columns.
func (r *runner) leftOutNumbers() []string {
	if r.job.Scope == NamedColumns || len(r.Read.Numeric) > 0 || len(r.task.Values) == 0 || r.task.Canonical {
		return nil
	}
	s := r.setting
	var names []string
	for _, column := range s.Except(s.TimeColumns, s.Keys, r.task.Values) {
		if c := s.Columns[column]; c.ReadsAsNumbers() {
			names = append(names, c.Name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	return []string{"took no values from what looks like labels: " + fault.List(names) + " (see -y and --by)"}
}

// Say writes a line on stderr.
func Say(o Options, line string) { _, _ = fmt.Fprintln(o.Stderr, "tsthin: "+fault.Printable(line)) }

func (r *runner) closingLine() string {
	line := fault.Count(r.tally.in, "row") + " in"
	if r.output != nil {
		line += ", " + humanize.Comma(r.tally.out) + " out"
	}
	if r.task != nil && len(r.setting.TimeColumns) > 0 {
		line += "; time: " + fault.List(r.setting.Names(r.setting.TimeColumns))
	}
	if r.task != nil && len(r.task.Values) > 0 {
		line += "; values: " + fault.List(r.setting.Names(r.task.Values))
	}
	return fmt.Sprintf("%s; %.2f s", line, time.Since(r.began).Seconds())
}
