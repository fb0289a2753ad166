package pipeline

import (
	"context"
	"fmt"
	"slices"
	"time"

	"tsthin/commands/internal/pipeline/exec"
	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/readers"
	"tsthin/windowing/series"
	"tsthin/writers"
)

// driver holds what lasts from one attempt to the next.
type driver struct {
	ctx     context.Context
	options *Options
	job     Job
	dataset *readers.Dataset
	table   *readers.Table  // the dataset under the schema as it is now known
	output  *writers.Output // nil for a job that writes no rows
	format  table.Format    // of the output

	mustSort bool                   // --sort was given, or an earlier attempt has found rows out of order
	stepBack *series.OrderViolation // the step back that made an earlier attempt ask for the sort, or nil
	findings findings
}

// findings is what the passes before the main one have found. It is kept for later attempts, until the schema changes.
type findings struct {
	directories   []series.Directory    // for each lane, the numbers of its series; the main pass adds to them
	census        *exec.Census          // a guess, which the main pass verifies; nil unless needed
	neighbours    *exec.NeighbourSearch // nil unless Needs.Neighbours is set and there is a time range
	sorted        *sortedInput          // nil until the input is sorted
	stepBackPlace string                // where driver.stepBack lies, for the note that the input was sorted
}

func (f *findings) laneCount() int { return len(f.directories) }

func (f *findings) drop() {
	if f.sorted != nil {
		f.sorted.close()
	}
	*f = findings{}
}

// maxAttempts is a backstop against starting over for ever. It grows with the columns, since each can raise doubts of its own.
func (d *driver) maxAttempts() int {
	const baseAttempts, attemptsPerColumn = 40, 2
	return baseAttempts + attemptsPerColumn*len(d.table.Schema.Columns)
}

// Run does a job.
func Run(ctx context.Context, options Options, job Job) error {
	began := time.Now()
	d := &driver{ctx: ctx, options: &options, job: job, mustSort: options.Sort}
	limiting, stopLimiting := context.WithCancel(ctx)
	defer stopLimiting()
	limitHeap(limiting, options.Budget.Limit)
	progress := startProgress(options)
	defer progress.stop()
	// The output is opened first, so that a wrong path is refused before anything is read.
	if options.Write != nil {
		var err error
		d.output, err = writers.Open(ctx, *options.Write, InputsToProtect(options.Inputs), progress.makeWayForOutput)
		if err != nil {
			return err
		}
		defer d.output.Abort()
	}
	if err := d.openInput(progress); err != nil {
		return err
	}
	defer d.dataset.Close()
	defer d.findings.drop()
	report, err := d.makeAttempts()
	if err != nil {
		return err
	}
	progress.stop()
	report.droppedLines = d.dataset.DroppedLines()
	report.sortCause = d.findings.stepBackPlace
	report.print(&options, time.Since(began))
	return nil
}

func (d *driver) openInput(progress *progress) error {
	o := d.options.Read
	o.Progress = &progress.bytes
	// For numeric times, the reader chooses the size of a tick. It must be small enough to hold each flag's time exactly,
	// such as that of --from 1.25.
	o.TimeFlags = slices.Concat(o.TimeFlags, []string{d.options.From, d.options.To})
	var err error
	d.dataset, err = readers.Open(d.ctx, d.options.Inputs.Files, o)
	if err != nil {
		return err
	}
	progress.total.Store(d.dataset.Size())
	return nil
}

// makeAttempts goes on until an attempt succeeds, or fails in a way that starting over cannot mend.
func (d *driver) makeAttempts() (jobReport, error) {
	if d.output != nil {
		var err error
		d.format, err = d.output.Choose(d.dataset.Format())
		if err != nil {
			return jobReport{}, err
		}
	}
	if d.dataset.IsEmpty() {
		return jobReport{writesRows: d.output != nil}, d.writeNothing()
	}
	if err := d.inferSchema(); err != nil {
		return jobReport{}, err
	}
	for attemptCount := 1; ; attemptCount++ {
		p, report, err := d.planAndAttempt()
		if err == nil {
			return report, nil
		}
		if cause := context.Cause(d.ctx); cause != nil {
			return jobReport{}, cause
		}
		restart := restartFor(err)
		if restart == nil {
			return jobReport{}, d.explainFailure(err, p)
		}
		if attemptCount >= d.maxAttempts() {
			const message = "gave up after %d attempts to read the input; is it still being written?"
			return jobReport{}, fault.Data(fmt.Sprintf(message, attemptCount))
		}
		if err := d.prepareRestart(restart, p); err != nil {
			return jobReport{}, err
		}
	}
}

// planAndAttempt also returns the plan, for explaining a failure. It is nil if the planning itself has failed.
func (d *driver) planAndAttempt() (*attemptPlan, jobReport, error) {
	p, err := d.plan()
	if err != nil {
		return nil, jobReport{}, err
	}
	report, err := d.attempt(p)
	return p, report, err
}
