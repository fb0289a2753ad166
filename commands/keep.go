package commands

import (
	"slices"

	"tsthin/algo"
	"tsthin/commands/internal/flags"
	"tsthin/commands/internal/pipeline"
	"tsthin/internal/condition"
	"tsthin/internal/fault"
	"tsthin/internal/table"
)

// rowsHaveTimes is the argument hasTimes of forcing and addTo, for a job that always reads times.
const rowsHaveTimes = true

// keepFlags are --keep and --keep-changes. They force rows to be kept, in addition to the rows that the reducer keeps.
type keepFlags struct {
	conditions *[]condition.Condition // points into the reader's options, since the reader binds conditions to columns
	changes    []string
}

func (k *keepFlags) declare(c *call) {
	k.conditions = &c.shared.Read.Keep
	parse := func(texts []string) ([]condition.Condition, error) { return condition.ParseAll("--keep", texts) }
	c.flags.Add(flags.Flag{
		Name: "keep", Placeholder: "COND", Value: flags.ParsedList(k.conditions, parse),
		Help: "also keep each row that meets COL OP VALUE, such as 'temp>=90'; may repeat, and any one is enough",
	})
	c.flags.Add(flags.Flag{
		Name: "keep-changes", Placeholder: "COLS", Value: flags.List(&k.changes),
		Help: "also keep the rows before and after each change in these columns",
	})
}

func (k *keepFlags) isGiven() bool { return len(*k.conditions) > 0 || len(k.changes) > 0 }

// refuse returns a usage error for whichever flag is given, or nil if neither is. why follows the flag's name in the message.
func (k *keepFlags) refuse(why string) error {
	switch {
	case len(*k.conditions) > 0:
		return fault.Usage("--keep " + why)
	case len(k.changes) > 0:
		return fault.Usage("--keep-changes " + why)
	}
	return nil
}

// forcing describes the forced rows, and appends the columns that the two flags name to needs.
// Those columns must come last, so the reducer's own must be in needs already. hasTimes says that the job reads times.
func (k *keepFlags) forcing(input *pipeline.Input, needs *algo.Needs, hasTimes bool) (algo.Forcing, error) {
	var forcing algo.Forcing
	for _, test := range input.KeepTests {
		tested := algo.Tested{Test: test}
		switch {
		case test.Form == condition.Texts:
			tested.Cells = algo.Column{Index: len(needs.Texts), IsText: true}
			needs.Texts = append(needs.Texts, test.Column)
			needs.ColumnsForKeep.TestedTextCount++
		case test.Form == condition.Times && hasTimes && slices.Equal(input.TimeColumns, []int{test.Column}):
			tested.OnTimes = true
		default:
			tested.Cells = algo.Column{Index: len(needs.Numbers)}
			needs.Numbers = append(needs.Numbers, test.Column)
			needs.ColumnsForKeep.NumberCount++
		}
		forcing.Tests = append(forcing.Tests, tested)
	}
	watched, err := input.FindValues("--keep-changes", k.changes, input.Keys)
	for _, column := range watched {
		isNumeric := input.Columns[column].Kind == table.NumberColumn
		forcing.Watched = append(forcing.Watched, algo.Watched{Index: len(needs.Texts), Numeric: isNumeric})
		needs.Texts = append(needs.Texts, column)
		needs.ColumnsForKeep.WatchedTextCount++
	}
	return forcing, err
}

// addTo wraps the reducer of a finished plan, so that it keeps the forced rows too. The job's layout must be layout.Rows.
func (k *keepFlags) addTo(plan *pipeline.Plan, input *pipeline.Input, hasTimes bool) error {
	if !k.isGiven() {
		return nil
	}
	forcing, err := k.forcing(input, &plan.Needs, hasTimes)
	if err != nil {
		return err
	}
	newReducer := plan.NewReducer
	decidesInFeed := plan.Hints.DecidesInFeed
	plan.NewReducer = func(lane *algo.Lane) algo.Reducer { return forcing.Wrap(lane, newReducer, decidesInFeed) }
	// Unless the reducer decides at once, it may keep a row that was also forced. Under Picks, such a row is written only once.
	plan.Results.Picks = plan.Results.Picks || !decidesInFeed
	if agree := plan.Needs.RowsAgree; agree != nil {
		plan.Needs.RowsAgree = func(a *table.Rows, i int, b *table.Rows, j int) bool {
			return agree(a, i, b, j) && forcing.Covers(a, i, b, j)
		}
	}
	plan.Hints.NewSieve = nil // Any row may be forced, so a sieve must drop none.
	if forcing.LooksBack() {
		// A change forces the row before it, which may lie in an earlier window or batch.
		plan.Hints.Windows = nil
		plan.Hints.DecidesInFeed = false
	}
	return nil
}
