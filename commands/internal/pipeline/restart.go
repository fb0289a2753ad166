package pipeline

import (
	"context"
	"errors"
	"fmt"

	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/readers"
	"tsthin/windowing/series"
	"tsthin/writers"
)

// Reason is the assumption that an attempt found to be wrong.
type Reason uint8

// The reasons for starting over.
const (
	// InDoubt is any table.DoubtError, such as a cell that the schema inferred from the first rows cannot read.
	InDoubt Reason = iota + 1
	// MissingColumn is a column that the job needs and the first rows lack.
	MissingColumn
	// OutOfOrder is a series that steps back. The next attempt reads the input sorted by time.
	OutOfOrder
	// WrongCensus is a guess of the counts or the span that was off. The next attempt has the true ones.
	WrongCensus
	// WiderType is a cell that does not fit the type of its output column. The next attempt has a wider type.
	WiderType
)

// Restart ends an attempt that has to be made again.
type Restart struct {
	Reason Reason
	Cause  error // nil if the attempt ran to its end and then asked for another
}

func (r *Restart) Error() string { return "the run has to start over" }

// restartFor tells whether starting over may mend the failure of an attempt.
func restartFor(err error) (*Restart, bool) {
	if restart, ok := errors.AsType[*Restart](err); ok {
		return restart, true
	}
	if doubt, ok := errors.AsType[*table.DoubtError](err); ok {
		return &Restart{Reason: InDoubt, Cause: doubt}, true
	}
	if _, ok := errors.AsType[table.UnknownColumnError](err); ok {
		return &Restart{Reason: MissingColumn, Cause: err}, true
	}
	if violation, ok := errors.AsType[*series.OrderViolation](err); ok && !violation.IsDuplicate() {
		return &Restart{Reason: OutOfOrder, Cause: violation}, true
	}
	if errors.Is(err, writers.ErrTypeTooNarrow) {
		return &Restart{Reason: WiderType, Cause: err}, true
	}
	return nil, false
}

// prepareRestart learns what the next attempt needs to do better. It fails if there can be no such attempt.
// p is nil if the attempt failed before it had a plan.
func (d *driver) prepareRestart(restart *Restart, p *attemptPlan) error {
	switch restart.Reason {
	case InDoubt:
		doubt, _ := errors.AsType[*table.DoubtError](restart.Cause)
		return d.settleDoubt(doubt)
	case MissingColumn:
		return d.findColumn(restart.Cause)
	case OutOfOrder:
		return d.sortNextAttempt(restart.Cause, p)
	case WrongCensus:
		// d.reduce has already stored the true census. Starting over is always possible here: nothing is written
		// until a guess is verified, and d.plan has lifted the limit on the copy of a pipe.
	case WiderType:
		// The output has noted the wider types.
		if why := d.whyNoRestart(); why != "" {
			return fault.Data(fmt.Sprintf("%v, %s; give its type with --type COL=float or COL=string", restart.Cause, why))
		}
	}
	return nil
}

// whyNoRestart returns "" if the job can start over. Otherwise it returns a clause that starts with "and", for an error message.
func (d *driver) whyNoRestart() string {
	// Under --stream the output cannot be taken back either, but the message should blame that flag.
	// So that case is left to WhyNotRewindable below.
	hasWrittenTooMuch := !d.options.Read.Live && d.output != nil && !d.output.CanRetract()
	if hasWrittenTooMuch {
		return fmt.Sprintf("and the run cannot start over after %d MiB of output", writers.StdoutCap>>20)
	}
	return d.dataset.WhyNotRewindable()
}

// settleDoubt revises the schema. That may take a reading of the whole input.
func (d *driver) settleDoubt(doubt *table.DoubtError) error {
	if why := d.whyNoRestart(); why != "" {
		return d.table.Unsettled(doubt, why)
	}
	d.dropSchemaFindings()
	// A step back may have come from times that the former schema misread, so the next attempt has to find it again.
	// But a late column cannot change any time, so in that case the step back stands.
	if doubt.Topic != table.LateColumn {
		d.sorting = d.options.Sort
		d.stepBack = nil
	}
	var err error
	d.table, err = d.table.Settle(d.ctx, doubt)
	return err
}

// findColumn searches the input past the probe for more columns. If it finds none, it returns complaint,
// which is the job's error about the missing column.
func (d *driver) findColumn(complaint error) error {
	isRevised, err := d.revise(d.table.WithMoreColumns)
	if err != nil || isRevised {
		return err
	}
	return complaint
}

// revise looks further into the input, adopts the schema that results, and reports whether the schema has changed.
func (d *driver) revise(lookAhead func(context.Context) (*readers.Table, error)) (bool, error) {
	revised, err := lookAhead(d.ctx)
	if err != nil || revised == d.table {
		return false, err
	}
	d.table = revised
	d.dropSchemaFindings()
	return true, nil
}

func (d *driver) sortNextAttempt(cause error, p *attemptPlan) error {
	// The cause is the step back that ended the attempt. It is nil if Plan.Done asked for the sort, as the check command does.
	if violation, ok := errors.AsType[*series.OrderViolation](cause); ok {
		if why := d.whyNoRestart(); why != "" {
			how := "--sort puts the rows in time order"
			if d.options.Read.Live {
				how += ", without --stream"
			}
			return d.newExplainer(p).CannotSort(violation, why, how)
		}
		d.stepBack = violation
	}
	d.sorting = true
	d.forgetTypes()
	return nil
}

// judgeStepBack fails if the step back that led to the sort suggests that the user forgot --by.
// Otherwise it words the note about the sort. That is done once for each schema,
// since the verdict depends on which columns there are.
func (d *driver) judgeStepBack(p *attemptPlan) error {
	isJudged := d.findings.sortCause != ""
	if d.stepBack == nil || isJudged {
		return nil
	}
	var err error
	d.findings.sortCause, err = d.newExplainer(p).SortCause(d.stepBack, d.policy())
	return err
}

// dropSchemaFindings drops all that was found under the former schema.
func (d *driver) dropSchemaFindings() {
	d.findings.drop()
	d.forgetTypes()
}

// forgetTypes undoes the widening of the output's column types. The next attempt might not write
// the cells that needed the wider types.
func (d *driver) forgetTypes() {
	if d.output != nil {
		d.output.ForgetTypes()
	}
}
