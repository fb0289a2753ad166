package explain

import (
	"bytes"

	"tsthin/internal/table"
	"tsthin/windowing/series"
)

// rowID identifies a row when the input is read again. Its position would not do, since sorting changes that.
// Nor would its place alone, since the elements of a JSON array may share a line.
type rowID struct {
	place    table.Place
	time     int64
	key      string
	isRepeat bool // an earlier row has the same place, time and key
}

func idsOf(pair series.Case) (earlier, later rowID) {
	earlier = rowID{place: pair.Other, time: pair.OtherTime, key: string(pair.Key)}
	later = rowID{place: pair.Place, time: pair.Time, key: string(pair.Key)}
	later.isRepeat = later == earlier
	return earlier, later
}

// foundRow is a copy of a row. Its texts are nil until the row is found.
type foundRow struct {
	texts  [][]byte
	record []byte
}

// pairFinder copies some pairs of rows, as the input is read again.
type pairFinder struct {
	hasKeys bool
	places  map[table.Place]bool // of the wanted rows, to pass over the others quickly
	rows    map[rowID]foundRow   // has an entry for each wanted row
	missing int                  // how many wanted rows are not found yet
}

func (e *Explainer) newPairFinder(pairs ...series.Case) *pairFinder {
	f := &pairFinder{hasKeys: len(e.Keys) > 0, places: map[table.Place]bool{}, rows: map[rowID]foundRow{}}
	for _, pair := range pairs {
		earlier, later := idsOf(pair)
		for _, id := range []rowID{earlier, later} {
			f.places[id.place] = true
			f.rows[id] = foundRow{}
		}
	}
	f.missing = len(f.rows)
	return f
}

// collect copies the i-th row of a batch, if it is wanted.
func (f *pairFinder) collect(b *table.Batch, i int) {
	place := b.Place(i)
	if !f.places[place] {
		return
	}
	id := rowID{place: place, time: b.Time(i)}
	if f.hasKeys {
		id.key = string(table.AppendKey(nil, b.Keys, int(b.Index[i])))
	}
	id.isRepeat = f.rows[id].texts != nil // If the first row with this ID was found already, this is its repeat.
	if row, isWanted := f.rows[id]; !isWanted || row.texts != nil {
		return
	}
	texts := make([][]byte, len(b.Texts))
	for column := range texts {
		texts[column] = bytes.Clone(b.Texts[column].At(i))
	}
	f.rows[id] = foundRow{texts: texts, record: b.AppendRecord(nil, i)}
	f.missing--
}

func (f *pairFinder) rowsOf(pair series.Case) (earlier, later foundRow) {
	earlierID, laterID := idsOf(pair)
	return f.rows[earlierID], f.rows[laterID]
}

// readAgain finds one pair of rows in the input, with some columns as their texts.
func (e *Explainer) readAgain(pair series.Case, columns []int) (earlier, later foundRow) {
	finder := e.newPairFinder(pair)
	// A fault in a later row only cuts the search short. It must not hide the fault that is being explained.
	_ = e.ReadTexts(columns, func(b *table.Batch, runs []table.Run) error {
		for _, run := range runs {
			for i := int(run.From); i < int(run.To); i++ {
				finder.collect(b, i)
			}
		}
		if finder.missing == 0 {
			return table.ErrStop
		}
		return nil
	})
	return finder.rowsOf(pair)
}

// restoreRecords gives the rows of a violation their records, if a sort has left those out.
func (e *Explainer) restoreRecords(violation *series.OrderViolation) {
	if len(violation.After.Record) > 0 || !e.IsRewindable() {
		return
	}
	earlier, later := e.readAgain(caseOf(violation), nil)
	violation.Before.Record = earlier.record
	violation.After.Record = later.record
}
