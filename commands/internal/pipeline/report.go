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
		notes = append(notes, "dropped "+fault.Count(int64(dropped), "title, comment or unit line"))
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
		notes = slices.Concat(notes, r.task.Notes, r.tally.notes)
	}
	if len(notes) > 0 {
		Say(r.Options, strings.Join(notes, "; "))
	}
	if r.Verbose || r.IsTerminal {
		Say(r.Options, r.closingLine())
	}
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
