package pipeline

import (
	"errors"

	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/readers"
	"tsthin/windowing"
)

// pass is one reading of the input.
type pass struct {
	plan     table.Plan
	adjacent bool // rows stay in input order
	lenient  bool // it only makes a guess, so bad rows are of no interest
	visit    func(*table.Batch) error
}

// read gives visit the wanted rows of each batch, grouped by series.
func (r *runner) read(p pass) error {
	grouping := windowing.Grouping{Range: p.plan.Range, Judged: r.span, SkipBad: r.SkipBad || p.lenient, Adjacent: p.adjacent}
	stamper := r.newStamper(p.plan)
	stamper.Lenient = p.lenient
	if stamper.Rollover != nil {
		// Each time depends on all rows before it.
		grouping.Range = nil
		grouping.Judged = nil
		grouping.Adjacent = true
		p.plan.Range = nil
	}
	newPrepare := func() func(*table.Batch) { return (&windowing.Grouper{Grouping: grouping}).Prepare }
	hasEnough := false
	err := r.input.Scan(r.ctx, p.plan, newPrepare, func(b *table.Batch) error {
		if err := r.checkNovelties(b); err != nil {
			return err
		}
		r.number(b)
		if stamper.IsNeeded() {
			if err := stamper.Stamp(b); err != nil {
				return err
			}
		}
		if !hasEnough {
			err := p.visit(b)
			hasEnough = errors.Is(err, table.ErrStop)
			if !hasEnough {
				return r.judge(b, err, p.lenient)
			}
		}
		// The rows that were taken may rest on a guess that only later ones confirm.
		if stamper.Unsettled() == nil {
			return table.ErrStop
		}
		return nil
	})
	if _, isUnsettled := errors.AsType[*windowing.RowError](err); p.lenient && isUnsettled {
		return errNoGuess
	}
	if err != nil || p.lenient {
		return err
	}
	return stamper.Unsettled()
}

func (r *runner) newStamper(plan table.Plan) *windowing.Stamper {
	stamper := &windowing.Stamper{
		Numbered: r.Read.NoTime && plan.Time == table.TimeRequired,
		Unfolds:  r.Read.InputZone != nil && r.Read.Ambiguous == "",
		Range:    plan.Range,
	}
	if r.Read.Calendar.Cycle != timestamp.NoCycle {
		stamper.Rollover = &windowing.Rollover{
			Calendar: r.Read.Calendar,
			Zone:     r.Read.InputZone,
			Earlier:  r.Read.Ambiguous == readers.Earlier,
			Later:    r.Read.Ambiguous == readers.Later,
		}
	}
	return stamper
}

// judge ends a batch's turn. A failure of the visit comes first, as its rows precede any bad row that stops the run.
func (r *runner) judge(b *table.Batch, visitErr error, lenient bool) error {
	if visitErr != nil {
		return visitErr
	}
	return r.judgeBadRows(b, lenient)
}

func (r *runner) number(b *table.Batch) {
	for i := range b.Runs {
		b.Runs[i].Series = r.series.Number(b.Runs[i].Key)
	}
}

func (r *runner) checkNovelties(b *table.Batch) error {
	for _, n := range b.Novel {
		if scope := r.scope(); scope == AllColumns || scope == NumericColumns && n.Kind == table.Number {
			return &table.DoubtError{Topic: table.LateColumn, Place: n.Place, Value: n.Name}
		}
	}
	return nil
}

// errNoGuess ends a lenient pass at a row that no pass can get by.
var errNoGuess = errors.New("the input cannot be surveyed")

func (r *runner) judgeBadRows(b *table.Batch, lenient bool) error {
	for _, bad := range b.Bad {
		switch {
		case lenient && (bad.Doubt != nil || bad.Fatal):
			return errNoGuess
		case lenient:
		case bad.Doubt != nil:
			return bad.Doubt
		case bad.Fatal:
			return fault.Data(r.input.Where(bad.Place) + ": " + bad.Problem)
		case !r.SkipBad && bad.Timed && r.job.Scope == NumericColumns:
			return fault.Data(r.input.Where(bad.Place) + ": " + bad.Problem + "; -y chooses the value columns, and --on-bad-row skip drops such rows")
		case !r.SkipBad:
			return fault.Data(r.input.Where(bad.Place) + ": " + bad.Problem + "; --on-bad-row skip drops such rows")
		case r.task.OnBad != nil:
			r.task.OnBad(bad)
		default:
			if r.tally.skipped++; r.tally.skipped == 1 {
				r.tally.firstSkipped = r.input.Where(bad.Place)
			}
		}
	}
	return nil
}
