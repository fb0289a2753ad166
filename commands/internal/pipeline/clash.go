package pipeline

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/windowing"
)

// mendClash returns nil if the next attempt will do better.
func (r *runner) mendClash(clash *windowing.Clash) error {
	if clash.IsDuplicate() {
		// Parquet records hold only the columns that were needed, which may not be those that tell the rows apart.
		if r.input.Format() == table.Parquet && len(r.readPlan().Recorded) < len(r.setting.Columns) && len(r.textColumns()) > 0 && r.whyNoRestart(true) == "" {
			r.allRecords = true
			r.dropSorted()
			return nil
		}
		return r.duplicateError(clash)
	}
	axis := r.setting.Axis
	step := fmt.Sprintf("%s: the time steps back to %s from %s at %s%s", r.input.Where(clash.After.Place),
		axis.Format(clash.After.Time), axis.Format(clash.Before.Time), r.input.Where(clash.Before.Place), r.inSeries(clash.Series))
	if why := r.whyNoRestart(true); r.Read.Live {
		return fault.Data(step + "; --stream needs each series in time order (--by COL tells series apart; --sort, without --stream, sorts)")
	} else if why != "" {
		return fault.Data(fmt.Sprintf("%s, %s; give --sort", step, why))
	}
	if len(r.setting.Keys) == 0 {
		column, err := r.forgottenKey(clash.After.Position)
		if err != nil {
			return err
		}
		if column >= 0 {
			name := r.setting.Columns[column].Name
			return fault.Usage(fmt.Sprintf("%s, just where column %s changes; give --by %s if these are separate series, or --sort to merge them",
				step, fault.Quote(name), fault.Argument(name)))
		}
	}
	if r.sorting, r.sortCause = true, r.input.Where(clash.After.Place); r.output != nil {
		r.output.ForgetTypes()
	}
	return nil
}

func (r *runner) textColumns() []int {
	return r.setting.OfKind(table.TextColumn, r.setting.Except(r.setting.Keys, r.setting.TimeColumns))
}

// KeyOf returns the text of each of a series' keys.
func (s *Setting) KeyOf(series int32) []string {
	return windowing.SplitKey(string(s.series.Key(series)), len(s.Keys))
}

// SeriesName spells a series for a message. It is empty if there are no keys.
func (s *Setting) SeriesName(series int32) string {
	parts := s.KeyOf(series)
	for i, column := range s.Keys {
		parts[i] = s.Columns[column].Name + "=" + fault.Quote(parts[i])
	}
	return strings.Join(parts, ", ")
}

func (r *runner) inSeries(series int32) string {
	if len(r.setting.Keys) == 0 {
		return ""
	}
	return " in series " + r.setting.SeriesName(series)
}

func (r *runner) duplicateError(clash *windowing.Clash) error {
	message := fmt.Sprintf("%s: duplicate time %s%s, as at %s; --on-duplicate first, last or keep settles it",
		r.input.Where(clash.After.Place), r.timeText(&clash.After), r.inSeries(clash.Series), r.input.Where(clash.Before.Place))
	if r.setting.Axis.Numeric && len(r.Read.Time) == 0 {
		message += fmt.Sprintf("; if %s is not the time, give --time", fault.Quote(r.setting.TimeName()))
	}
	before, beforeErr := r.input.NewDecoder(true).Cells(&clash.Before)
	after, afterErr := r.input.NewDecoder(true).Cells(&clash.After)
	keys := r.setting.Names(r.setting.Keys)
	for _, column := range r.textColumns() {
		if beforeErr == nil && afterErr == nil && !bytes.Equal(before[column].Text, after[column].Text) {
			keys = append(keys, r.setting.Columns[column].Name)
			return fault.Duplicate(fmt.Sprintf("%s; if these are separate series, give --by %s", message, fault.Argument(strings.Join(keys, ","))))
		}
	}
	if r.input.Path(clash.Before.Place) != r.input.Path(clash.After.Place) {
		keys = append(keys, "file")
		message += fmt.Sprintf("; if each file is a series, give --file-column file --by %s", fault.Argument(strings.Join(keys, ",")))
	}
	return fault.Duplicate(message)
}

// timeText spells a row's time as the input does, so that it can be searched for.
func (r *runner) timeText(row *table.Row) string {
	cells, err := r.input.NewDecoder(true).Cells(row)
	if columns := r.setting.TimeColumns; err == nil && len(columns) == 1 && len(cells[columns[0]].Text) > 0 {
		return fault.Quote(cells[columns[0]].Text)
	}
	return r.setting.Axis.Format(row.Time)
}

// forgottenKey returns a text column that had one value for two or more rows and first changes at a position, or -1.
func (r *runner) forgottenKey(position int64) (found int, err error) {
	columns := r.textColumns()
	if found = -1; len(columns) == 0 {
		return found, nil
	}
	first, changed := make([][]byte, len(columns)), make([]bool, len(columns))
	rows := 0
	plan := r.readPlan()
	if plan.Texts, plan.Canonical, plan.Recorded = columns, false, nil; plan.Paired {
		plan.Numbers, plan.Paired = nil, false
	}
	err = r.read(pass{plan: plan, lenient: true, visit: func(b *table.Batch) error {
		for _, group := range b.Groups {
			for i := int(group.From); i < int(group.To); i, rows = i+1, rows+1 {
				for c := range columns {
					switch text := b.Texts[c].At(i); {
					case rows == 0:
						first[c] = bytes.Clone(text)
					case changed[c] || bytes.Equal(text, first[c]):
					case b.Position(i) == position && rows >= 2:
						found = columns[c]
						return table.ErrEnough
					default:
						changed[c] = true
					}
				}
				if b.Position(i) >= position || !slices.Contains(changed, false) {
					return table.ErrEnough
				}
			}
		}
		return nil
	}})
	if errors.Is(err, errNoGuess) {
		err = nil
	}
	return found, err
}
