package readers

import (
	"context"
	"slices"
	"strings"

	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/readers/internal/format"
)

// In a format such as NDJSON, each row names its columns by its keys. (These are not the keys of series.)
// The table has the keys of the probe as its columns, until a search finds more.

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
	// A damaged array is reported at once, since the few rows before the damage might mislead the choice of the time column.
	// Under --stream, though, those rows have to be written first.
	isDamagedArray := fatal != nil && d.format.marksItsEnd
	mustWriteRows := d.mode.isLive && rows > 0
	if err == nil && isDamagedArray && !mustWriteRows {
		return fault.Data(d.draftForKeySearch().SpellPlace(fatal.Place) + ": " + fatal.Problem)
	}
	return err
}

// refuseWrapper fails if the inputs seem to be wrappers: single JSON objects with the real rows inside them, such as
// {"count": 2, "rows": [{...}, {...}]}. t is the table that reads them as NDJSON, or nil if that has failed.
func (d *Dataset) refuseWrapper(t *Table) error {
	hasMoreRecordsThanInputs := d.probedRecords > len(d.inputs)
	if d.options.Format != "" || len(d.inputs) == 0 || hasMoreRecordsThanInputs {
		return nil
	}
	first := &d.inputs[0]
	problem := wrapperProblem(first.file)
	if problem == "" || t != nil && t.mayStartWithOrdinaryRow(first.file) {
		return nil
	}
	return fault.Data(first.Path + " " + problem)
}

// wrappingFile is a file whose first object may be a wrapper around the real rows.
type wrappingFile interface {
	WrapsRows() bool
}

// mayStartWithOrdinaryRow reports whether a file's first object, which looks like a wrapper, may be a row of NDJSON after all.
func (t *Table) mayStartWithOrdinaryRow(file format.File) bool {
	d := t.dataset
	if d.mode.isLive {
		return true // More such objects may yet arrive.
	}
	if wrapping, mayWrap := file.(wrappingFile); mayWrap && wrapping.WrapsRows() {
		return false // The object holds a whole table, so it is a wrapper even if it has a time of its own.
	}
	return t.hasNamedTime() || d.options.NoTime
}

// hasNamedTime reports whether the time column was given by --time, or has a name that is usual for a time.
// Otherwise the column may be just some number or date in a wrapper, such as its count of rows.
func (t *Table) hasNamedTime() bool {
	isNamed := func(name string) bool {
		name = strings.ToLower(name)
		return slices.Contains([]string{"t", "x", "ts", "date"}, name) || strings.Contains(name, "time")
	}
	return len(t.dataset.options.Time) > 0 || slices.ContainsFunc(t.Schema.Names(t.Schema.TimeColumns), isNamed)
}

// draftForKeySearch returns a table that can be scanned for keys. Its parts need no bindings, since no column is converted.
func (d *Dataset) draftForKeySearch() *Table {
	draft := &Table{dataset: d, parts: make([]part, len(d.inputs))}
	for i, in := range d.inputs {
		draft.parts[i].input = in
	}
	return draft
}

// searchKeys makes columns of the keys in all rows, and reports whether any was new.
// It does nothing after its first call, or under --stream.
func (d *Dataset) searchKeys(ctx context.Context) (bool, error) {
	if d.format.jsonKeys == nil || d.hasSearchedKeys || d.mode.isLive {
		return false, nil
	}
	d.hasSearchedKeys = true
	return d.findKeys(ctx, noLimit, func(*blockBatch) bool { return false })
}

// findKeys scans until isEnough is true of a batch, and makes columns of the new keys. It reports whether there were any.
func (d *Dataset) findKeys(ctx context.Context, limit scanLimit, isEnough func(*blockBatch) bool) (bool, error) {
	var names []string
	err := d.draftForKeySearch().search(ctx, scanSpec{limit: limit, skipsFilling: true}, func(b *blockBatch) bool {
		for _, column := range b.newColumns {
			names = append(names, column.Name)
		}
		return isEnough(b)
	})
	// The keys are added only now, since the workers read the set during the scan.
	for _, name := range names {
		d.format.jsonKeys.Add(name)
	}
	return len(names) > 0, err
}

// knownColumnCount counts the keys that are columns already. It is only for a format whose rows name their columns.
func (d *Dataset) knownColumnCount() int { return d.format.jsonKeys.Len() }
