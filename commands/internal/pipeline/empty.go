package pipeline

import (
	"fmt"

	"tsthin/internal/fault"
	"tsthin/writers"
)

// writeNothing ends a job whose input has not even a header. It writes an empty output, or refuses to.
func (d *driver) writeNothing() error {
	if d.output == nil {
		return ErrEmpty
	}
	isStdout := d.options.Write.IsStdout()
	// An input of zero bytes may come from a program that failed. An empty JSON array is known to be complete.
	isEmptyOnPurpose := d.options.AllowEmpty || d.dataset.IsEmptyArray()
	switch {
	case isStdout && !d.output.IsArray(): // Only a JSON array has something to print: its brackets.
		return nil
	case !isStdout && !isEmptyOnPurpose:
		return leftAsItWas("the input is empty", d.options.Write.Path)
	}
	out, err := d.output.Begin(writers.Schema{})
	if err != nil {
		return err
	}
	_, err = out.Commit()
	return err
}

func leftAsItWas(why, path string) error {
	return fault.Data(fmt.Sprintf("%s, so %s is left as it was; --allow-empty writes it all the same", why, path))
}

// refuseEmpty fails a job that had no row to work on, so that it does not replace an earlier result with an empty one.
// The rows that --shard leaves out count as rows to work on. If every row is bad, it fails even without an earlier result.
func (d *driver) refuseEmpty(p *attemptPlan, report *jobReport) error {
	write := d.options.Write
	isFiltered := len(d.options.Read.Where) > 0 || d.options.Read.Hours != nil
	// With a filter or a time range, good rows may have been dropped without being counted.
	isEveryRowBad := report.totals.RowsIn == 0 && report.skipped > 0 && p.timeRange == nil && !isFiltered
	switch {
	case report.totals.RowsIn > 0 || d.options.AllowEmpty || write.IsStdout():
		return nil
	case isEveryRowBad:
		return leftAsItWas(fmt.Sprintf("every row is bad, from %s on", report.firstSkipped), write.Path)
	case !d.output.Exists():
		return nil
	case isFiltered:
		return leftAsItWas("no row meets "+d.spellFilters(), write.Path)
	case p.timeRange != nil:
		return leftAsItWas("no row lies "+d.spellTimeRange(), write.Path)
	}
	return leftAsItWas("the input has no rows", write.Path)
}

// spellTimeRange says where --from and --to want a row to lie. At least one of them must be given.
func (d *driver) spellTimeRange() string {
	switch {
	case d.options.To == "":
		return "at or after --from"
	case d.options.From == "":
		return "before --to"
	}
	return "within --from and --to"
}

// spellFilters lists the given flags that drop rows, as in "--where, --from and --to". At least one must be given.
func (d *driver) spellFilters() string {
	o := d.options
	var given []string
	add := func(flag string, isGiven bool) {
		if isGiven {
			given = append(given, flag)
		}
	}
	add("--where", len(o.Read.Where) > 0)
	add("--hours", o.Read.Hours != nil)
	add("--from", o.From != "")
	add("--to", o.To != "")
	return fault.Enumerate(given)
}
