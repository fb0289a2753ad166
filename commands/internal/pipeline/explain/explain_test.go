package explain

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"tsthin/internal/table"
	"tsthin/internal/table/tabletest"
	"tsthin/internal/timestamp"
	"tsthin/windowing/series"
)

// files names each part of the input. It has no decoder, which no test here needs.
type files struct{ Input }

func (files) Path(place table.Place) string { return fmt.Sprintf("%d.csv", place.Part) }

func (files) TimeAdvice() string { return "" }

func (files) SpellPlace(place table.Place) string { return fmt.Sprint("line ", place.Line) }

// newExplainer is for a table with these times, a column "site" with these texts, and a column of values.
func newExplainer(t *testing.T, times []int64, texts string) *Explainer {
	t.Helper()
	var rows []tabletest.Row
	for i, text := range strings.Fields(texts) {
		rows = append(rows, tabletest.Row{Line: int64(i + 1), Time: times[i], Text: text})
	}
	schema := &table.Schema{
		Columns: []table.Column{
			{Name: "time", Kind: table.TimeColumn}, {Name: "site", Kind: table.TextColumn}, {Name: "value", Kind: table.NumberColumn},
		},
		TimeColumns: []int{0},
		Axis:        timestamp.Axis{Unit: time.Nanosecond},
	}
	readTexts := func(_ []int, visit func(*table.Batch, []table.Run) error) error {
		prepareNothing := func() table.Preparer { return func(*table.Batch) {} }
		return tabletest.Input{Rows: rows, BatchSize: 2}.Scan(prepareNothing, func(b *table.Batch) error {
			return visit(b, []table.Run{{To: int32(b.Len)}})
		})
	}
	return &Explainer{Context: t.Context(), Input: files{}, Schema: schema, ReadTexts: readTexts}
}

func TestRemediesNameWhatTellsDuplicatesApart(t *testing.T) {
	const day = int64(24 * time.Hour)
	autumn := time.Date(2026, 10, 25, 2, 30, 0, 0, time.UTC).UnixNano()
	for _, c := range []struct {
		name, texts, want string
		time              int64
	}{
		{name: "a key", texts: "a b a b", want: "--by site"},
		{name: "values that never recur", texts: "a b c d"},
		{name: "equal cells", texts: "a a b a"},
		{name: "a time of day", texts: "09:00 10:00 09:00 10:00", want: "-t time,site"},
		{name: "the repeated hour", texts: "a a a a", time: autumn, want: "--input-tz ZONE"},
	} {
		explainer := newExplainer(t, []int64{c.time, c.time, c.time + day, c.time + day}, c.texts)
		duplicate := series.Case{Place: table.Place{Line: 2}, Other: table.Place{Line: 1}, Time: c.time, OtherTime: c.time}
		remedies, err := explainer.Remedies([]series.Case{duplicate})
		got := ""
		for _, remedy := range remedies {
			got += remedy.Flags
		}
		if got != c.want || err != nil {
			t.Errorf("%s: got %q, want %q: %v", c.name, got, c.want, err)
		}
	}
}

func TestAStepBackWhereAColumnFirstChangesIsAForgottenKey(t *testing.T) {
	for texts, isForgotten := range map[string]bool{"a a a b": true, "a a a a": false, "a b b a": false} {
		step := &series.OrderViolation{After: table.Row{Position: 4, Place: table.Place{Line: 4}}}
		_, err := newExplainer(t, []int64{1, 2, 3, 1}, texts).SortCause(step, series.Refuse)
		if got := err != nil && strings.Contains(err.Error(), "--by site"); got != isForgotten {
			t.Errorf("%s: the error is %v", texts, err)
		}
	}
}
