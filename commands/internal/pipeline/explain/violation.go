package explain

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/windowing/series"
)

// Input is what an explainer asks of the reader.
type Input interface {
	SpellPlace(table.Place) string
	Path(table.Place) string
	NewDecoder(native bool) table.Decoder
	TimeAdvice() string
}

// Explainer explains the faults of one input. Its methods may read the input again, so no other pass may run meanwhile.
type Explainer struct {
	Context context.Context
	Input   Input
	Schema  *table.Schema
	Keys    []int // the columns of --by
	Values  []int // the job's value columns

	InputZone     *timestamp.Zone
	HasFileColumn bool
	TimeIsGuessed bool

	// IsRewindable reports whether the input can still be read from its start.
	IsRewindable func() bool
	// ReadTexts is a pass with one lane that gives some columns as text. It ends quietly at a row that cannot be read.
	ReadTexts func(columns []int, visit func(*table.Batch, []table.Run) error) error
}

// inSeries returns the words that name a series in a message, or nothing without --by.
func (e *Explainer) inSeries(key []byte) string {
	if len(e.Keys) == 0 {
		return ""
	}
	return " in series " + e.Schema.SeriesName(e.Keys, key)
}

// Duplicate returns the error for two rows with one time.
func (e *Explainer) Duplicate(violation *series.OrderViolation) error {
	e.restoreRecords(violation)
	remedies, err := e.remediesFor(violation)
	if err != nil {
		return err
	}
	remedies = append(remedies, e.suggestMerge(violation)...)
	if e.Schema.Axis.Numeric && e.TimeIsGuessed {
		remedies = append(remedies, Remedy{If: fault.Quote(e.Schema.TimeName()) + " is not the time", Flags: "--time"})
	}
	problem := fmt.Sprintf("%s: duplicate time %s%s, as at %s", e.Input.SpellPlace(violation.After.Place),
		e.timeText(&violation.After), e.inSeries(violation.Key), e.Input.SpellPlace(violation.Before.Place))
	// Years or dates repeat if the rest of the time is in another column. The reader has advice for that case.
	if advice := e.Input.TimeAdvice(); advice != "" {
		problem += "; " + advice
	}
	const policies = "; --on-duplicate keep keeps every row, and first or last only one for each time"
	return fault.Duplicate(problem + spellRemedies(remedies) + policies)
}

// timeText spells a row's time as the input does, so that it can be searched for.
func (e *Explainer) timeText(row *table.Row) string {
	if len(row.Record) == 0 {
		return e.Schema.Axis.Format(row.Time)
	}
	cells, err := e.Input.NewDecoder(true).Cells(row)
	if columns := e.Schema.TimeColumns; err == nil && len(columns) == 1 && len(cells[columns[0]].Text) > 0 {
		return fault.Quote(cells[columns[0]].Text)
	}
	return e.Schema.Axis.Format(row.Time)
}

func (e *Explainer) describeStep(violation *series.OrderViolation) string {
	axis := e.Schema.Axis
	return fmt.Sprintf("%s: the time steps back to %s from %s at %s%s", e.Input.SpellPlace(violation.After.Place),
		axis.Format(violation.After.Time), axis.Format(violation.Before.Time),
		e.Input.SpellPlace(violation.Before.Place), e.inSeries(violation.Key))
}

// CannotSort returns the error for a step back in input that cannot be sorted.
// obstacle says why it cannot, and advice says how the user can get it sorted.
func (e *Explainer) CannotSort(violation *series.OrderViolation, obstacle, advice string) error {
	remedies, err := e.remediesFor(violation)
	if err != nil {
		return err
	}
	return fault.Data(fmt.Sprintf("%s, and %s%s; %s", e.describeStep(violation), obstacle, spellRemedies(remedies), advice))
}

// SortCause returns the place of a step back, for the note that the input was sorted.
// It fails if the step shows a forgotten key, since sorting would then merge separate series.
func (e *Explainer) SortCause(violation *series.OrderViolation, policy series.Policy) (string, error) {
	zoneAdvice := spellRemedies(e.suggestZone([]series.Case{caseOf(violation)}))
	column, err := e.forgottenKey(&violation.After, policy)
	if err != nil {
		return "", err
	}
	if column == noColumn {
		return e.Input.SpellPlace(violation.After.Place) + zoneAdvice, nil
	}
	name := e.Schema.Columns[column].Name
	return "", fault.Usage(fmt.Sprintf("%s, just where column %s changes; if "+
		"these are separate series, give %s%s; --sort merges them",
		e.describeStep(violation), fault.Quote(name), e.spellByFlag(name), zoneAdvice))
}

// noColumn is the result of a search that has found no column.
const noColumn = -1

// forgottenKey returns a column that looks like a key missing from --by, or noColumn. stepBack is the row that is out of order.
// The column holds text or integers. It has the same value in all earlier rows, at least two, and another in that row.
func (e *Explainer) forgottenKey(stepBack *table.Row, policy series.Policy) (int, error) {
	s := e.Schema
	columns, integers := e.possibleKeys()
	// If there is just one numeric column, it holds the measurements and cannot be a key.
	if len(s.OfKind(table.NumberColumn, s.Except(s.TimeColumns))) > 1 {
		columns = append(columns, integers...)
	}
	if len(e.Keys) > 0 || len(columns) == 0 {
		return noColumn, nil
	}
	search := keySearch{
		position:     stepBack.Position,
		place:        stepBack.Place,
		first:        make([][]byte, len(columns)),
		isRuledOut:   make([]bool, len(columns)),
		found:        noColumn,
		nullRulesOut: policy == series.Merge,
	}
	err := e.ReadTexts(columns, search.visit)
	if search.found == noColumn {
		return noColumn, err
	}
	return columns[search.found], err
}

// keySearch follows some columns up to a position, to see which of them first changes just there.
type keySearch struct {
	position   int64
	place      table.Place // of the same row; it differs if files were opened since the position was noted
	rowsSeen   int
	first      [][]byte // each column's first cell
	isRuledOut []bool   // for each column
	found      int      // an index into the columns that are followed, or noColumn
	// nullRulesOut is set for rows that are to be merged. A column that only some of them fill is then not a key.
	nullRulesOut bool
}

func (k *keySearch) visit(b *table.Batch, runs []table.Run) error {
	for _, run := range runs {
		for i := int(run.From); i < int(run.To); i++ {
			k.see(b, i)
			if k.found != noColumn || b.Position(i) >= k.position || !slices.Contains(k.isRuledOut, false) {
				return table.ErrStop
			}
		}
	}
	return nil
}

// see compares the i-th row of a batch with the input's first row.
func (k *keySearch) see(b *table.Batch, i int) {
	for c := range k.first {
		switch text := b.Texts[c].At(i); {
		case k.rowsSeen == 0:
			k.first[c] = bytes.Clone(text)
		case k.isRuledOut[c] || bytes.Equal(text, k.first[c]):
		case k.nullRulesOut && (len(text) == 0 || len(k.first[c]) == 0):
			k.isRuledOut[c] = true
		case b.Position(i) == k.position && b.Place(i) == k.place && k.rowsSeen >= 2:
			k.found = c
			return
		default:
			k.isRuledOut[c] = true
		}
	}
	k.rowsSeen++
}
