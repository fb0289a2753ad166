package pipeline

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tsthin/commands/internal/pipeline/exec"
	"tsthin/commands/internal/pipeline/explain"
	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/readers"
	"tsthin/windowing/series"
)

// stamping says how the lanes work out the times that depend on earlier rows, such as row numbers.
func (d *driver) stamping(read table.ReadPlan) series.Stamping {
	o := &d.options.Read
	var cadence *timestamp.Cadence
	if read.Time == table.TimeRequired {
		cadence = d.input.Schema.Cadence
	}
	return series.Stamping{
		Numbered:      o.NoTime && read.Time == table.TimeRequired,
		Cadence:       cadence,
		ResolvesFolds: o.InputZone != nil && o.Ambiguous == "",
		Range:         read.Range,
		Hours:         o.Hours,
		Axis:          d.input.Schema.Axis,
		Calendar:      o.Calendar,
		Zone:          o.InputZone,
		Earlier:       o.Ambiguous == readers.Earlier,
		Later:         o.Ambiguous == readers.Later,
	}
}

// newPass returns a reading of the input. The caller sets its CheckBadRows.
func (d *driver) newPass(p *attemptPlan, read table.ReadPlan, directories []series.Directory) exec.Pass {
	pass := exec.Pass{
		Grouping: series.Grouping{
			// read.Range is nil in a pass that looks for neighbours beyond the time range.
			// Even then, a bad value matters only within the time range.
			Range:            read.Range,
			BadValuesCountIn: p.timeRange,
			SkipBad:          d.options.SkipBad,
			InputOrder:       d.options.Read.Live,
		},
		Stamping:    d.stamping(read),
		Directories: directories,
		CheckBatch:  d.checkBatch,
	}
	// If times lack their year, each depends on all rows before it. So no row can be dropped by its time until it is stamped.
	// Nor can the grouper tell which rows lie within the time range, so a bad value matters in any row.
	if pass.Stamping.LacksYear() {
		pass.Grouping = series.Grouping{SkipBad: d.options.SkipBad, InputOrder: true}
		read.Range = nil
	}
	pass.Grouping.KeepsBadRows = pass.Stamping.Cadence != nil // Under --rate, a bad row still uses up a time step.
	// Rows that fail --where are dropped early, unless the times of later rows depend on them, as row numbers do.
	read.Filter = table.DropUnmatched
	hasTimeColumn := len(d.input.Schema.TimeColumns) > 0
	hasTimes := read.Time != table.TimeUnused && (pass.Stamping.Numbered || hasTimeColumn)
	if hasTimes && pass.Stamping.NeedsUnmatchedRows() {
		read.Filter = table.MarkUnmatched
		pass.Grouping.KeepsUnmatched = true
	}
	pass.Source = func(newPrepare func() func(*table.Batch), consume func(*table.Batch) error) error {
		return d.input.Scan(d.ctx, read, newPrepare, consume)
	}
	return pass
}

// checkBatch adjusts the heap limit. It returns a DoubtError if the batch has
// a column that the schema lacks and the job would have used.
func (d *driver) checkBatch(b *table.Batch) error {
	d.heap.adjust()
	for _, novelty := range b.Novel {
		scope := d.lateColumnScope()
		isUsed := scope == AllColumns || scope == NumericColumns && novelty.Kind == table.Number
		// --rate adds a time column of its own, whose name the new column may have too.
		clashesWithAddedTime := d.input.Schema.Cadence != nil && strings.EqualFold(novelty.Name, table.AddedTime)
		if isUsed || clashesWithAddedTime || table.MayList(d.options.ColumnPatterns, novelty.Name) {
			return &table.DoubtError{Topic: table.LateColumn, Place: novelty.Place, Value: novelty.Name}
		}
	}
	return nil
}

// skippedRows counts the bad rows that were dropped.
type skippedRows struct {
	count int64
	first table.Place
}

// strictPass is a reading of all rows that the job works on. A bad row stops it, or is skipped and counted.
func (d *driver) strictPass(p *attemptPlan, read table.ReadPlan, directories []series.Directory, skipped *skippedRows) exec.Pass {
	pass := d.newPass(p, read, directories)
	// Under --rate with --by, a row's time follows from the number of earlier rows in its series.
	countsRowsBySeries := pass.Stamping.Cadence != nil && len(read.Keys) > 0
	// A job with OnBadRow (the check command) has to list all bad rows, so it must not be stopped at one.
	listsBadRows := p.OnBadRow != nil
	if countsRowsBySeries && d.options.SkipBad && !listsBadRows {
		pass.CheckBatch = d.refuseRowsAfterUnsplitLine(pass.CheckBatch)
	}
	badRowsSeen := 0
	var watch allBadWatch
	watch.attach(&pass)
	pass.CheckBadRows = func(b *table.Batch) error {
		areAllBad := watch.allBadSoFar(b)
		for _, bad := range b.Bad {
			if err := d.badRowError(bad, areAllBad); err != nil {
				return err
			}
			if listsBadRows {
				badRowsSeen++
				p.reportBadRow(bad, badRowsSeen)
				continue
			}
			if skipped.count == 0 {
				skipped.first = bad.Place
			}
			skipped.count++
		}
		return nil
	}
	return pass
}

// refuseRowsAfterUnsplitLine wraps check, so that it also fails at the first row after a line that could not
// be split into cells. That line's series is unknown, so under --rate any later time could be wrong.
func (d *driver) refuseRowsAfterUnsplitLine(check func(*table.Batch) error) func(*table.Batch) error {
	var refusal error // nil until such a line is met; it then lasts into later batches
	return func(b *table.Batch) error {
		if err := check(b); err != nil {
			return err
		}
		rowsBeforeLine := 0 // It stays 0 if the line lies in an earlier batch.
		at := slices.IndexFunc(b.Bad, isSkippableUnsplitLine)
		if at >= 0 && refusal == nil {
			const problem = "%s: %s; it cannot be skipped, since --rate must know its series of --by to time the later rows"
			refusal = fault.Data(fmt.Sprintf(problem, d.input.SpellPlace(b.Bad[at].Place), b.Bad[at].Problem))
			rowsBeforeLine = int(b.Bad[at].Row)
		}
		if refusal == nil {
			return nil
		}
		// The line is refused only if a row follows it. Under --rate the grouper drops no row before the line,
		// not even a bad or an unmatched one. So any row beyond rowsBeforeLine comes after the line.
		if hasRowAfterLine := b.Len > rowsBeforeLine; hasRowAfterLine {
			return refusal
		}
		return nil
	}
}

// isSkippableUnsplitLine is false for a fatal row and for a doubt, which end the pass with errors of their own.
func isSkippableUnsplitLine(bad table.BadRow) bool {
	return bad.Unsplit && !bad.Fatal && bad.Doubt == nil
}

// reportBadRow gives the n-th bad row of a pass to OnBadRow, unless an earlier pass has done so. A sort makes several passes.
func (p *attemptPlan) reportBadRow(bad table.BadRow, n int) {
	if n > p.badRowsReported {
		p.badRowsReported = n
		p.OnBadRow(bad)
	}
}

// badRowError returns the error for a bad row, or nil if the row may be skipped.
// It does not advise skipping if all rows so far are bad, since skipping would leave no row.
func (d *driver) badRowError(bad table.BadRow, areAllBad bool) error {
	advice := "; --on-bad-row skip drops such rows"
	switch {
	case bad.Doubt != nil:
		return bad.Doubt
	case bad.Fatal:
		advice = ""
	case d.options.SkipBad:
		return nil
	case bad.NamesRemedy:
		advice = " (--on-bad-row skip would lose the data in such rows)"
	case bad.InValue && d.job.Scope == NumericColumns:
		advice = "; -y chooses the value columns"
		if !areAllBad {
			advice += ", and --on-bad-row skip drops such rows"
		}
	case areAllBad:
		advice = ""
	}
	return fault.Data(fmt.Sprintf("%s: %s%s", d.input.SpellPlace(bad.Place), bad.Problem, advice))
}

// errImpassable ends a lenient pass at a bad row that cannot be skipped. The strict pass will report that row.
var errImpassable = errors.New("the input cannot be read further")

// lenientPass is a reading that only gathers facts, so it leaves out the bad rows. It has to be given to runLeniently.
func (d *driver) lenientPass(p *attemptPlan, read table.ReadPlan, directories []series.Directory) exec.Pass {
	pass := d.newPass(p, read, directories)
	pass.Grouping.SkipBad = true
	pass.Stamping.Lenient = true
	pass.CheckBadRows = func(b *table.Batch) error {
		for _, bad := range b.Bad {
			if bad.Doubt != nil || bad.Fatal {
				return errImpassable
			}
		}
		return nil
	}
	return pass
}

// runLeniently makes a pass. A fault in a row ends the pass early, but is not returned: the strict pass will report that fault.
func runLeniently(pass exec.Pass, visit exec.Visitor) error {
	err := pass.Run(visit)
	if _, isRowFault := errors.AsType[*table.RowError](err); isRowFault || errors.Is(err, errImpassable) {
		return nil
	}
	return err
}

// oneLane returns fresh directories for a pass with a single lane.
func oneLane() []series.Directory { return make([]series.Directory, 1) }

func (d *driver) newExplainer(p *attemptPlan) *explain.Explainer {
	readTexts := func(columns []int, visit func(*table.Batch, []table.Run) error) error {
		pass := d.lenientPass(p, readForExplaining(p, columns), oneLane())
		return runLeniently(pass, func(_ int, b *table.Batch, runs []table.Run) error { return visit(b, runs) })
	}
	o := &d.options.Read
	return &explain.Explainer{
		Context:       d.ctx,
		Input:         d.input,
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
	read.KeepFlagColumns.TestedTextCount = 0
	read.KeepFlagColumns.WatchedTextCount = 0
	read.Recorded = nil
	// Paired columns may hold text, which would make bad rows if they were read as plain numbers. So they are not read at all.
	// Only the columns of --keep stay in Numbers. They are never paired, and they come last.
	if read.Paired {
		read.Paired = false
		read.Numbers = read.Numbers[len(read.Numbers)-read.KeepFlagColumns.NumberCount:]
	}
	return read
}
