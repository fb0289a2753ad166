package pipeline

import (
	"errors"
	"math"
	"slices"

	"tsthin/internal/table"
)

// errWrongGuess fails an attempt whose census was not as guessed. The next one has the true census.
var errWrongGuess = errors.New("the guess was wrong")

// census is what some algorithms must know before their first row.
type census struct {
	columns int
	counts  []int64 // for each series: its rows, then the nulls of each column
	span    table.Range
}

func newCensus(columns int) *census {
	return &census{columns: columns, span: table.Range{From: math.MaxInt64, Last: math.MinInt64}}
}

func (c *census) of(series int32) []int64 {
	end := (int(series) + 1) * (c.columns + 1)
	for len(c.counts) < end {
		c.counts = append(c.counts, 0)
	}
	return c.counts[end-c.columns-1 : end]
}

// count takes a run whose i-th Numbers is the census' column at[i], or the i-th if at is nil.
func (c *census) count(series int32, run *table.Rows, at []int) {
	counts := c.of(series)
	counts[0] += int64(run.Len)
	for i := range run.Numbers {
		column := i
		if at != nil {
			column = at[i]
		}
		counts[1+column] += int64(run.Len - run.Numbers[i].Points())
	}
}

func (c *census) widen(b *table.Batch) {
	for _, group := range b.Runs {
		times := b.Times[group.From:group.To]
		least, greatest := times[0], times[len(times)-1]
		if !group.Rising {
			least, greatest = slices.Min(times), slices.Max(times)
		}
		c.span = table.Range{From: min(c.span.From, least), Last: max(c.span.Last, greatest)}
	}
}

// take counts a whole batch, as far as the task needs it.
func (c *census) take(task *Task, b *table.Batch, at []int) {
	if task.NeedsSpan {
		c.widen(b)
	}
	var run table.Rows
	for i := 0; task.NeedsCounts && i < len(b.Runs); i++ {
		run.View(&b.Rows, int(b.Runs[i].From), int(b.Runs[i].To))
		c.count(b.Runs[i].Series, &run, at)
	}
}

// survey guesses the census from as little as it can: no column that has
// shown no null, and for the span alone, only the two ends of each input.
func (r *runner) survey() (*census, error) {
	task, guess := r.task, newCensus(len(r.task.Numbers))
	plan := table.Plan{Guess: true, Skim: !task.NeedsCounts && !r.Read.NoTime}
	if task.NeedsSpan || r.span != nil {
		plan.Time = table.TimeRequired
	}
	at := []int{}
	if !plan.Skim {
		plan.Keys, plan.Range = r.setting.Keys, r.span
		for i, column := range task.Numbers {
			if task.NeedsCounts && r.setting.Columns[column].Sparse {
				plan.Numbers, at = append(plan.Numbers, column), append(at, i)
			}
		}
	}
	err := r.read(pass{plan: plan, lenient: true, visit: func(b *table.Batch) error {
		guess.take(task, b, at)
		return nil
	}})
	if errors.Is(err, errNoGuess) {
		err = nil
	}
	return guess, err
}

// bounds is the span under --from and --to.
func (c *census) bounds(s *Setting) table.Range {
	span := c.span
	if s.From != nil {
		span.From = *s.From
	}
	if s.To != nil {
		span.Last = *s.To
	}
	return span
}
