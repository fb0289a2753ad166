package pipeline

import (
	"bytes"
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
		return r.duplicateError(clash)
	}
	axis := r.setting.Axis
	step := fmt.Sprintf("%s: the time steps back to %s from %s at %s%s", r.input.Where(clash.After.Place),
		axis.Format(clash.After.Time), axis.Format(clash.Before.Time), r.input.Where(clash.Before.Place), r.inSeries(clash.Series))
	if why := r.whyNoRestart(true); why != "" {
		return r.lateStepError(clash, step+", "+why)
	}
	zoneAdvice := spellRemedies(r.byZone([]windowing.Case{caseOf(clash)}))
	if len(r.setting.Keys) == 0 {
		column, err := r.forgottenKey(clash.After.Position)
		if err != nil {
			return err
		}
		if column >= 0 {
			name := r.setting.Columns[column].Name
			return fault.Usage(fmt.Sprintf("%s, just where column %s changes; if these are separate series, give %s%s; --sort merges them",
				step, fault.Quote(name), r.byFlag(name), zoneAdvice))
		}
	}
	r.sorting = true
	r.sortCause = r.input.Where(clash.After.Place) + zoneAdvice
	if r.output != nil {
		r.output.ForgetTypes()
	}
	return nil
}

// lateStepError is for a step back that the run cannot sort away.
func (r *runner) lateStepError(clash *windowing.Clash, problem string) error {
	remedies, err := r.explainClash(clash)
	if err != nil {
		return err
	}
	sort := "; --sort puts the rows in time order"
	if r.Read.Live {
		sort += ", without --stream"
	}
	return fault.Data(problem + spellRemedies(remedies) + sort)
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
	remedies, err := r.explainClash(clash)
	if err != nil {
		return err
	}
	if r.setting.Axis.Numeric && len(r.Read.Time) == 0 {
		remedies = append(remedies, Remedy{If: fault.Quote(r.setting.TimeName()) + " is not the time", Flags: "--time"})
	}
	return fault.Duplicate(fmt.Sprintf("%s: duplicate time %s%s, as at %s%s; --on-duplicate keep keeps every row, and first or last only one for each time",
		r.input.Where(clash.After.Place), r.timeText(&clash.After), r.inSeries(clash.Series), r.input.Where(clash.Before.Place), spellRemedies(remedies)))
}

// timeText spells a row's time as the input does, so that it can be searched for.
func (r *runner) timeText(row *table.Row) string {
	cells, err := r.input.NewDecoder(true).Cells(row)
	if columns := r.setting.TimeColumns; err == nil && len(columns) == 1 && len(cells[columns[0]].Text) > 0 {
		return fault.Quote(cells[columns[0]].Text)
	}
	return r.setting.Axis.Format(row.Time)
}

// forgottenKey returns a text or integer column that had one value for two or more rows and first changes at a position, or -1.
func (r *runner) forgottenKey(position int64) (int, error) {
	s := r.setting
	columns, integers := r.possibleKeys()
	// The only numeric column is what was measured.
	if len(s.OfKind(table.NumberColumn, s.Except(s.TimeColumns))) > 1 {
		columns = append(columns, integers...)
	}
	found := -1
	if len(columns) == 0 {
		return found, nil
	}
	first := make([][]byte, len(columns))
	changed := make([]bool, len(columns))
	rows := 0
	err := r.readTexts(columns, func(b *table.Batch) error {
		for _, group := range b.Runs {
			for i := int(group.From); i < int(group.To); i, rows = i+1, rows+1 {
				for c := range columns {
					switch text := b.Texts[c].At(i); {
					case rows == 0:
						first[c] = bytes.Clone(text)
					case changed[c] || bytes.Equal(text, first[c]):
					case b.Position(i) == position && rows >= 2:
						found = columns[c]
						return table.ErrStop
					default:
						changed[c] = true
					}
				}
				if b.Position(i) >= position || !slices.Contains(changed, false) {
					return table.ErrStop
				}
			}
		}
		return nil
	})
	return found, err
}
