package readers

import (
	"context"
	"slices"
	"strings"

	"tsthin/internal/fault"
	"tsthin/internal/table"
)

// In a format such as NDJSON, each row names its columns. The table has those of the probe, until a search finds more.

// probeKeys makes columns of the keys in the first rows.
func (d *Dataset) probeKeys(ctx context.Context) error {
	rows := 0
	var fatal *table.BadRow
	d.probedRecords = 0
	_, err := d.findKeys(ctx, firstRows, func(b *blockBatch) bool {
		rows += b.block.Len()
		d.probedRecords += b.block.Len() + len(b.Bad)
		if i := slices.IndexFunc(b.Bad, func(bad table.BadRow) bool { return bad.Fatal }); i >= 0 {
			fatal = new(b.Bad[i])
		}
		endsAtBadRow := d.mode.badRowsEndProbe && len(b.Bad) > 0
		return rows >= d.mode.enoughRows || endsAtBadRow
	})
	// The few rows before the damage of an array might mislead the search for the time. A live run still has to write them.
	if err == nil && fatal != nil && d.format.marksItsEnd && (rows == 0 || !d.mode.isLive) {
		return fault.Data(d.keysDraft().SpellPlace(fatal.Place) + ": " + fatal.Problem)
	}
	return err
}

// refuseWrapper fails if each input is one line, with an object that seems to wrap the array of the real rows.
// Such a line is also a row of NDJSON, so it is refused only if no key is named as its time, or gave no table at all.
func (d *Dataset) refuseWrapper(t *Table) error {
	if d.options.Format != "" || len(d.inputs) == 0 || d.probedRecords > len(d.inputs) {
		return nil
	}
	problem := wrapperProblem(d.inputs[0].file)
	mayBeRow := t != nil && (t.hasNamedTime() || d.mode.isLive || d.options.NoTime)
	if problem == "" || mayBeRow {
		return nil
	}
	return fault.Data(d.inputs[0].Path + " " + problem)
}

// hasNamedTime reports a time that the flags or its own name mark as one. The count or date of a wrapper has neither.
func (t *Table) hasNamedTime() bool {
	isNamed := func(name string) bool {
		name = strings.ToLower(name)
		return slices.Contains([]string{"t", "x", "ts", "date"}, name) || strings.Contains(name, "time")
	}
	return len(t.dataset.options.Time) > 0 || slices.ContainsFunc(t.Schema.Names(t.Schema.TimeColumns), isNamed)
}

// keysDraft returns a table to search for keys. Its parts need no bindings, since no column is asked for.
func (d *Dataset) keysDraft() *Table {
	draft := &Table{dataset: d, parts: make([]part, len(d.inputs))}
	for i, in := range d.inputs {
		draft.parts[i].input = in
	}
	return draft
}

// searchKeys makes columns of the keys in all rows, and reports whether any was new. It reads them only once.
func (d *Dataset) searchKeys(ctx context.Context) (bool, error) {
	if d.format.jsonKeys == nil || d.searchedKeys || d.mode.isLive {
		return false, nil
	}
	d.searchedKeys = true
	return d.findKeys(ctx, noLimit, func(*blockBatch) bool { return false })
}

func (d *Dataset) findKeys(ctx context.Context, limit scanLimit, isEnough func(*blockBatch) bool) (bool, error) {
	var names []string
	err := d.keysDraft().search(ctx, scanSpec{limit: limit, skipsFilling: true}, func(b *blockBatch) bool {
		for _, column := range b.newColumns {
			names = append(names, column.Name)
		}
		return isEnough(b)
	})
	// The set must stay as it is while it is scanned.
	for _, name := range names {
		d.format.jsonKeys.Add(name)
	}
	return len(names) > 0, err
}
