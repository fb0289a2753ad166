package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/readers"
	"tsthin/windowing"
	"tsthin/writers"
)

// runner holds what lasts from one attempt to the next.
type runner struct {
	Options
	ctx      context.Context
	job      Job
	began    time.Time
	progress *progress
	input    *readers.Table
	output   *writers.Output
	format   table.Format // of the output

	setting *Setting
	task    *Task
	span    *table.Range // of --from and --to
	series  windowing.Directory
	guess   *census

	sorting   bool
	sortCause string
	sorted    *sortedRows
	tally     tally

	batches     int
	memoryLimit int64
}

// mostAttempts is a backstop. Each kind of late fact is learnt in one or a few attempts.
const mostAttempts = 40

// Run does a job. An attempt runs on assumptions: the rows are in order, these
// are the columns, types and counts. When one breaks, the run learns better and starts over.
func Run(ctx context.Context, options Options, job Job) error {
	r := &runner{Options: options, ctx: ctx, job: job, began: time.Now(), sorting: options.Sort}
	r.progress = startProgress(options)
	defer r.progress.stop()
	if r.Write != nil {
		var err error
		if r.output, err = writers.Open(ctx, *r.Write, Protected(r.Inputs), r.progress.yield); err != nil {
			return err
		}
		defer r.output.Abort()
	}
	if err := r.open(); err != nil {
		return err
	}
	defer func() {
		r.dropSorted()
		r.input.Close()
	}()
	if r.input.IsEmpty() {
		return r.finishEmpty()
	}
	for range mostAttempts {
		err := r.attempt()
		if err == nil {
			r.report()
			return nil
		}
		if err := r.mend(err); err != nil {
			return err
		}
	}
	return fault.Data("the input keeps changing what is known of it; is it still being written?")
}

// Protected lists what an output must not overlap.
func Protected(inputs readers.Inputs) []writers.Input {
	var protected []writers.Input
	for _, in := range slices.Concat(inputs.Folders, inputs.Files, inputs.Unchosen) {
		protected = append(protected, writers.Input{Path: in.Path, Info: in.Info, Named: in.Stdin == nil})
	}
	return protected
}

func (r *runner) open() (err error) {
	r.Read.Progress = &r.progress.bytes
	r.Read.TimeFlags = append(slices.Clip(r.Read.TimeFlags), r.From, r.To)
	if r.input, err = readers.Open(r.ctx, r.Inputs.Files, r.Read); err != nil {
		return err
	}
	r.progress.total.Store(r.input.Size())
	if r.output != nil {
		if r.format, err = r.output.Choose(r.input.Format()); err != nil {
			r.input.Close()
		}
	}
	return err
}

func (r *runner) finishEmpty() error {
	switch {
	case r.output == nil:
		return ErrEmpty
	case r.Write.IsStdout():
		r.report()
		return nil
	case !r.AllowEmpty:
		return fault.Data(fmt.Sprintf("the input is empty, so %s is left as it was; --allow-empty writes it all the same", r.Write.Path))
	}
	out, err := r.output.Begin(writers.Schema{})
	if err == nil {
		_, err = out.Commit()
	}
	return err
}

// mend returns nil if it has learnt enough from a failed attempt for another one.
func (r *runner) mend(err error) error {
	if cause := context.Cause(r.ctx); cause != nil {
		return cause
	}
	if doubt, ok := errors.AsType[*table.DoubtError](err); ok {
		return r.settle(doubt)
	}
	if clash, ok := errors.AsType[clashError](err); ok {
		return r.mendClash(clash.Clash)
	}
	if row, ok := errors.AsType[*windowing.RowError](err); ok {
		return r.timeError(row)
	}
	if _, ok := errors.AsType[table.UnknownColumnError](err); ok {
		news, findErr := r.findMoreColumns()
		if news || findErr != nil {
			r.forget()
			return findErr
		}
	}
	switch {
	case errors.Is(err, timestamp.ErrNoUnit) && len(r.Read.Time) == 0 && !r.Read.NoTime:
		return fmt.Errorf("%w (that column is %s; --time chooses another)", err, fault.Quote(r.input.Schema.TimeName()))
	case errors.Is(err, errWrongGuess):
		return nil
	case errors.Is(err, ErrSort):
		r.sorting = true
		return nil
	case errors.Is(err, writers.ErrOutgrown):
		if why := r.whyNoRestart(r.sorted == nil); why != "" {
			return fault.Data(fmt.Sprintf("%v, %s; give its type with --type COL=float or COL=string", err, why))
		}
		return nil
	}
	return err
}

func (r *runner) timeError(row *windowing.RowError) error {
	subject := "the time"
	if row.Time != table.NoTime {
		subject += " " + r.input.Schema.Axis.Format(row.Time)
	}
	return fault.Data(fmt.Sprintf("%s: %s %v", r.input.Where(row.Place), subject, row))
}

// findMoreColumns looks past the probe for a column that the job lacks.
func (r *runner) findMoreColumns() (news bool, err error) {
	news, err = r.input.FindAllColumns(r.ctx)
	if news || err != nil || r.job.Scope != NumericColumns {
		return news, err
	}
	return r.input.FindRareNumbers(r.ctx)
}

// whyNoRestart completes a sentence, or is empty if the run can start over.
func (r *runner) whyNoRestart(needsInput bool) string {
	switch {
	case r.Read.Live:
		return "and --stream cannot start over"
	case r.output != nil && !r.output.CanRetract():
		return "and the run cannot start over after 16 MiB of output"
	case needsInput && !r.input.Rewindable():
		return "and the run cannot start over after 1 GiB of a pipe"
	}
	return ""
}

func (r *runner) settle(doubt *table.DoubtError) error {
	if why := r.whyNoRestart(true); why != "" {
		return r.input.Unsettled(doubt, why)
	}
	r.forget()
	return r.input.Settle(r.ctx, doubt)
}

// forget drops all that rests on the schema.
func (r *runner) forget() {
	r.task, r.guess = nil, nil
	r.series.Reset()
	if r.dropSorted(); r.output != nil {
		r.output.ForgetTypes()
	}
}
