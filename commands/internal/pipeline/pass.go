package pipeline

import (
	"tsthin/commands/internal/pipeline/exec"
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
		cadence = d.table.Schema.Cadence
	}
	return series.Stamping{
		Numbered:      o.NoTime && read.Time == table.TimeRequired,
		Cadence:       cadence,
		ResolvesFolds: o.InputZone != nil && o.Ambiguous == "",
		Range:         read.Range,
		Hours:         o.Hours,
		Axis:          d.table.Schema.Axis,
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
			Range: read.Range,
			// A bad value counts only within the job's time range, even in a pass that reads beyond it for neighbours.
			// (The grouper ignores this for rows that have no times yet, as under --no-time. Every bad value counts there.)
			BadValuesCountIn: p.timeRange,
			SkipBad:          d.options.SkipBad,
			InputOrder:       d.options.Read.Live,
		},
		Stamping:    d.stamping(read),
		Directories: directories,
		CheckBatch:  d.checkLateColumns,
	}
	// If times lack their year, each depends on all rows before it. So no row can be dropped by its time until it is stamped.
	// The stamper, which has its own copy of the range, drops those rows instead.
	// Nor can the grouper tell which rows lie within the time range, so a bad value matters in any row.
	if pass.Stamping.LacksYear() {
		pass.Grouping.InputOrder = true
		pass.Grouping.Range = nil
		pass.Grouping.BadValuesCountIn = nil
		read.Range = nil
	}
	pass.Grouping.KeyMemory = d.keyMemory()
	pass.Grouping.KeepsBadRows = pass.Stamping.Cadence != nil // Under --rate, a bad row still uses up a time step.
	// Rows that fail --where are dropped early, unless the times of later rows depend on them, as row numbers do.
	read.Filter = table.DropUnmatched
	hasTimeColumn := len(d.table.Schema.TimeColumns) > 0
	hasTimes := read.Time != table.TimeUnused && (pass.Stamping.Numbered || hasTimeColumn)
	if hasTimes && pass.Stamping.NeedsUnmatchedRows() {
		read.Filter = table.MarkUnmatched
		pass.Grouping.KeepsUnmatched = true
	}
	pass.Source = func(newPrepare func() func(*table.Batch), consume func(*table.Batch) error) error {
		return d.table.Scan(d.ctx, read, newPrepare, consume)
	}
	return pass
}

// keyMemory is each grouper's share of the memory for remembering keys.
func (d *driver) keyMemory() int {
	const baseKeyMemory = 8 << 20
	return int(baseKeyMemory+d.options.Budget.Limit/16) / max(d.options.Read.Threads, 1)
}

// oneLane returns fresh directories for a pass with a single lane.
func oneLane() []series.Directory { return make([]series.Directory, 1) }
