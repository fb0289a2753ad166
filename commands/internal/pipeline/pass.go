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

// grouping says which rows the workers drop at once, and how they arrange the others for the lanes.
func (d *driver) grouping(p *attemptPlan, read table.ReadPlan, stamping series.Stamping) series.Grouping {
	hasTimeColumn := len(d.table.Schema.TimeColumns) > 0
	hasTimes := read.Time != table.TimeUnused && (stamping.Numbered || hasTimeColumn)
	return series.Grouping{
		Range:      read.Range,
		SkipBad:    d.options.SkipBad,
		InputOrder: d.options.Read.Live || stamping.LacksYear(),
		KeyMemory:  d.keyMemory(),
		// A bad value in a row beyond the job's time range is no fault, even in a pass that reads such rows.
		ExcusesBadValuesOutside: p.timeRange,
		// Under --rate, a bad row still uses up a time step.
		KeepsBadRows: stamping.Cadence != nil,
		// A row that fails --where may still affect the times of later rows. For example, it uses up a row number.
		KeepsUnmatched: hasTimes && stamping.NeedsUnmatchedRows(),
	}
}

// newPass returns a reading of the input. Its caller has to deal with the bad rows (badrows.go).
func (d *driver) newPass(p *attemptPlan, read table.ReadPlan, directories []series.Directory) exec.Pass {
	stamping := d.stamping(read)
	grouping := d.grouping(p, read, stamping)
	read.Filter = table.DropUnmatched
	if grouping.KeepsUnmatched {
		read.Filter = table.MarkUnmatched
	}
	read.WouldUse = d.wouldUse
	source := func(newPreparer func() table.Preparer, consume func(*table.Batch) error) error {
		return d.table.Scan(d.ctx, read, newPreparer, consume)
	}
	return exec.Pass{Source: source, Grouping: grouping, Stamping: stamping, Directories: directories}
}

// oneLane returns fresh directories for a pass with a single lane.
func oneLane() []series.Directory { return make([]series.Directory, 1) }
