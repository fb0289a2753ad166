package pipeline

import (
	"errors"
	"fmt"

	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/windowing"
)

// pass is one reading of the input.
type pass struct {
	plan     table.Plan
	adjacent bool // rows stay in input order
	lenient  bool // it only makes a guess, so bad rows are of no interest
	sorting  bool
	visit    func(*table.Batch) error
}

// read gives visit the wanted rows of each batch, grouped by series.
func (r *runner) read(p pass) error {
	grouping := windowing.Grouping{Range: p.plan.Range, SkipBad: r.SkipBad || p.lenient, Adjacent: p.adjacent}
	stamper := windowing.Stamper{Numbered: r.Read.NoTime && p.plan.Time == table.TimeRequired, Range: p.plan.Range}
	folds := r.Read.InputZone != nil && r.Read.Ambiguous == ""
	newPrepare := func() func(*table.Batch) { return (&windowing.Grouper{Grouping: grouping}).Prepare }
	return r.input.Scan(r.ctx, p.plan, newPrepare, func(b *table.Batch) error {
		if err := r.checkNovelties(b); err != nil {
			return err
		}
		if p.sorting && len(b.Folds) > 0 {
			return r.foldError(b)
		}
		if r.number(b); stamper.Numbered || folds && len(b.Times) > 0 {
			if err := stamper.Stamp(b); err != nil {
				return err
			}
		}
		if err := p.visit(b); err != nil {
			return err
		}
		return r.judgeBadRows(b, p.lenient)
	})
}

func (r *runner) number(b *table.Batch) {
	for i := range b.Groups {
		b.Groups[i].Series = r.series.Number(b.Groups[i].Key)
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

func (r *runner) foldError(b *table.Batch) error {
	return fault.Data(fmt.Sprintf("%s: this clock reading occurs twice in the zone of --input-tz, and in input that has to be sorted nothing tells which is meant; "+
		"give --ambiguous earlier or later", r.input.Where(b.Source.Place(int(b.Folds[0].Row)))))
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
