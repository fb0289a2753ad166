package pipeline

import (
	"errors"
	"fmt"
	"strings"

	"tsthin/commands/internal/pipeline/explain"
	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/windowing/series"
)

// explainFailure writes the message for errors that come without one, since only the driver knows the places and the flags.
func (d *driver) explainFailure(err error, p *attemptPlan) error {
	if violation, ok := errors.AsType[*series.OrderViolation](err); ok {
		return d.newExplainer(p).Duplicate(violation)
	}
	if row, ok := errors.AsType[*table.RowError](err); ok {
		subject := "the time"
		if row.Time != table.NoTime {
			subject += " " + d.table.Schema.Axis.Format(row.Time)
		}
		return fault.Data(fmt.Sprintf("%s: %s %v", d.table.SpellPlace(row.Place), subject, row))
	}
	if errors.Is(err, timestamp.ErrNoUnit) {
		return d.explainNoUnit(err)
	}
	return err
}

// explainNoUnit adds advice to the error for numeric times that lack a unit. If the numbers look like dates, it first names
// the flags that read them as dates, since --time-unit would then give wrong times.
func (d *driver) explainNoUnit(err error) error {
	if advice := d.table.TimeAdvice(); advice != "" {
		// The error starts by naming what needs the unit, such as a flag and its value. That part stays.
		subject, _, _ := strings.Cut(err.Error(), timestamp.ErrNoUnit.Error())
		// For example: --size "1y" needs dates, or numbers with a unit: if "year" holds years, give --time-format %Y; ...
		const message = "%sneeds dates, or numbers with a unit: %s; give --time-unit only if the time counts s, ms, us or ns"
		return fault.Usage(fmt.Sprintf(message, subject, advice))
	}
	if len(d.options.Read.Time) == 0 && !d.options.Read.NoTime {
		return fmt.Errorf("%w (that column is %s; --time chooses another)", err, fault.Quote(d.table.Schema.TimeName()))
	}
	return err
}

func (d *driver) newExplainer(p *attemptPlan) *explain.Explainer {
	readTexts := func(columns []int, visit func(*table.Batch, []table.Run) error) error {
		pass := d.newPass(p, readForExplaining(p, columns), oneLane())
		pass.Grouping.InputOrder = true // Otherwise the clues would depend on how the rows fall into batches.
		return runLeniently(pass, func(_ int, b *table.Batch, runs []table.Run) error { return visit(b, runs) })
	}
	o := &d.options.Read
	return &explain.Explainer{
		Context:       d.ctx,
		Input:         d.table,
		Schema:        p.jobInput.Schema,
		Keys:          p.jobInput.Keys,
		Values:        p.Results.Values,
		InputZone:     o.InputZone,
		HasFileColumn: o.FileColumn != "",
		IsRewindable:  d.dataset.Rewindable,
		TimeIsGuessed: len(o.Time) == 0,
		ReadTexts:     readTexts,
	}
}

// readForExplaining returns the ReadPlan of a full pass, but with the given columns as its only Texts, and without records.
func readForExplaining(p *attemptPlan, columns []int) table.ReadPlan {
	read := p.read
	read.Texts = columns
	read.Canonical = false
	// None of the new Texts is read for --keep or --keep-changes.
	read.ColumnsForKeep.TestedTextCount = 0
	read.ColumnsForKeep.WatchedTextCount = 0
	read.Recorded = nil
	// Paired columns may hold text, which would make bad rows if they were read as plain numbers. So they are not read at all.
	// Only the columns of --keep stay in Numbers. They are never paired, and they come last.
	if read.Paired {
		read.Paired = false
		read.Numbers = read.Numbers[len(read.Numbers)-read.ColumnsForKeep.NumberCount:]
	}
	return read
}
