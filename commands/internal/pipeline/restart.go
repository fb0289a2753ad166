package pipeline

import (
	"context"
	"errors"
	"fmt"

	"tsthin/commands/internal/pipeline/exec"
	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/readers"
	"tsthin/windowing/series"
	"tsthin/writers"
)

// Reason says why the job starts over.
type Reason uint8

// The reasons for starting over.
const (
	// InDoubt means that the scan has raised a table.DoubtError, for example at a cell that does not fit the schema.
	InDoubt Reason = iota + 1
	// MissingColumn means that the first rows lack a column that the job needs.
	MissingColumn
	// OutOfOrder means that a series steps back. The next attempt reads the input sorted by time.
	OutOfOrder
	// SortWanted means that a job's Plan.Done asks for an attempt on the sorted rows.
	// The job must set Needs.Rereads, write no rows and not be live, so that it can always start over.
	SortWanted
	// WrongCensus means that the guess of the counts or the span was off. The next attempt has the true ones.
	WrongCensus
	// WiderType means that a cell does not fit the type of its output column. The next attempt has a wider type.
	WiderType
)

// Restart ends an attempt that has to be made again.
type Restart struct {
	Reason Reason

	// Each reason comes with at most one of these.
	doubt    *table.DoubtError      // for InDoubt
	stepBack *series.OrderViolation // for OutOfOrder
	census   *exec.Census           // for WrongCensus: the true one
	failure  error                  // for MissingColumn and WiderType: what to report if starting over cannot help
}

func (r *Restart) Error() string { return "the job has to start over" }

// restartFor returns the Restart that may mend the failure of an attempt, or nil.
func restartFor(err error) *Restart {
	if restart, ok := errors.AsType[*Restart](err); ok {
		return restart
	}
	if doubt, ok := errors.AsType[*table.DoubtError](err); ok {
		return &Restart{Reason: InDoubt, doubt: doubt}
	}
	if _, ok := errors.AsType[table.UnknownColumnError](err); ok {
		return &Restart{Reason: MissingColumn, failure: err}
	}
	if violation, ok := errors.AsType[*series.OrderViolation](err); ok && !violation.IsDuplicate() {
		return &Restart{Reason: OutOfOrder, stepBack: violation}
	}
	if errors.Is(err, writers.ErrTypeTooNarrow) {
		return &Restart{Reason: WiderType, failure: err}
	}
	return nil
}

// prepareRestart learns what the next attempt needs to do better. It fails if there can be no such attempt.
// p is nil if the attempt failed before it had a plan.
func (d *driver) prepareRestart(restart *Restart, p *attemptPlan) error {
	switch restart.Reason {
	case InDoubt:
		return d.settleDoubt(restart.doubt)
	case MissingColumn:
		return d.searchMoreColumns(restart.failure)
	case OutOfOrder:
		if obstacle := d.restartObstacle(); obstacle != "" {
			return d.newExplainer(p).CannotSort(restart.stepBack, obstacle, d.adviceOnSorting())
		}
		d.stepBack = restart.stepBack
		d.sortNextAttempt()
	case SortWanted:
		d.sortNextAttempt()
	case WrongCensus:
		// Starting over is always possible here. A job with a census is not live, has copied all of a pipe,
		// and has written nothing, since its results are held until the census is verified.
		d.findings.census = restart.census
	case WiderType:
		// The output has already noted the wider types, and will use them in the next attempt.
		if obstacle := d.restartObstacle(); obstacle != "" {
			const advice = "give its type with --type COL=float or COL=string"
			return fault.Data(fmt.Sprintf("%v, and %s; %s", restart.failure, obstacle, advice))
		}
	}
	return nil
}

// restartObstacle says why the job cannot start over, for an error message. It is empty if the job can.
func (d *driver) restartObstacle() string {
	if obstacle := d.dataset.WhyNotRewindable(); obstacle != "" {
		return obstacle
	}
	if d.output != nil && !d.output.CanRetract() {
		return fmt.Sprintf("the run cannot start over after %d MiB of output", writers.MaxHeldBytes>>20)
	}
	return ""
}

// settleDoubt revises the schema. That may take a reading of the whole input.
func (d *driver) settleDoubt(doubt *table.DoubtError) error {
	if obstacle := d.restartObstacle(); obstacle != "" {
		return d.table.Unsettled(doubt, obstacle)
	}
	d.dropSchemaFindings()
	// A new column cannot change how times are parsed. Any other doubt can.
	mayHaveMisreadTimes := doubt.Topic != table.ColumnAdded
	if mayHaveMisreadTimes {
		// If an earlier attempt has found a step back, that may not have been a real one. So the next attempt looks again.
		d.mustSort = d.options.Sort
		d.stepBack = nil
	}
	var err error
	d.table, err = d.table.Settle(d.ctx, doubt)
	return err
}

// searchMoreColumns looks past the probe for more columns. If there are none, it returns the job's error about the missing one.
func (d *driver) searchMoreColumns(missingColumnErr error) error {
	hasSchemaChanged, err := d.revise(d.table.WithMoreColumns)
	if err != nil {
		return err
	}
	if !hasSchemaChanged {
		return missingColumnErr
	}
	return nil
}

// revise looks further into the input, adopts the schema that results, and reports whether the schema has changed.
func (d *driver) revise(search func(context.Context) (*readers.Table, error)) (bool, error) {
	revised, err := search(d.ctx)
	if err != nil {
		return false, err
	}
	if revised == d.table {
		return false, nil
	}
	d.table = revised
	d.dropSchemaFindings()
	return true, nil
}

func (d *driver) sortNextAttempt() {
	d.mustSort = true
	d.forgetWidenedOutputTypes()
}

func (d *driver) adviceOnSorting() string {
	if d.options.Read.Live {
		return "--sort puts the rows in time order, without --stream"
	}
	return "--sort puts the rows in time order"
}

// dropSchemaFindings drops all that was found under the former schema.
func (d *driver) dropSchemaFindings() {
	d.findings.drop()
	d.forgetWidenedOutputTypes()
}

// forgetWidenedOutputTypes resets the output's column types, since the next attempt might not write
// the cells that have widened them.
func (d *driver) forgetWidenedOutputTypes() {
	if d.output != nil {
		d.output.ForgetTypes()
	}
}
