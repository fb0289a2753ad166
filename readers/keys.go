package readers

import "context"

// In a format such as NDJSON, each row names its columns. The table has those of the probe, until a search finds more.

// probeKeys makes columns of the keys in the first rows.
func (d *Dataset) probeKeys(ctx context.Context) error {
	rows := 0
	_, err := d.findKeys(ctx, firstRows, func(b *blockBatch) bool {
		rows += b.block.Len()
		endsAtBadRow := d.mode.badRowsEndProbe && len(b.Bad) > 0
		return rows >= d.mode.enoughRows || endsAtBadRow
	})
	return err
}

// searchKeys makes columns of the keys in all rows, and reports whether any was new. It reads them only once.
func (d *Dataset) searchKeys(ctx context.Context) (bool, error) {
	if d.format.jsonKeys == nil || d.searchedKeys || d.mode.isEndless {
		return false, nil
	}
	d.searchedKeys = true
	return d.findKeys(ctx, allRows, func(*blockBatch) bool { return false })
}

func (d *Dataset) findKeys(ctx context.Context, extent extent, isEnough func(*blockBatch) bool) (bool, error) {
	// The parts need no bindings, since no column is asked for.
	draft := &Table{dataset: d, parts: make([]part, len(d.inputs))}
	for i, in := range d.inputs {
		draft.parts[i].input = in
	}
	var names []string
	err := draft.search(ctx, scanSpec{extent: extent, loadsOnly: true}, func(b *blockBatch) bool {
		for _, novelty := range b.Novel {
			names = append(names, novelty.Name)
		}
		return isEnough(b)
	})
	// The set must stay as it is while it is scanned.
	for _, name := range names {
		d.format.jsonKeys.Add(name)
	}
	return len(names) > 0, err
}
