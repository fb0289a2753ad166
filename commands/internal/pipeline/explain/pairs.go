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

// pairFinder copies the texts of some pairs of rows, as the input is read again.
type pairFinder struct {
	hasKeys bool
	places  map[table.Place]bool // of the wanted rows, to pass over the others quickly
	texts   map[rowID][][]byte   // for each wanted row; nil until it is found
	missing int                  // how many wanted rows are not found yet
}

func (e *Explainer) newPairFinder(pairs ...series.Case) *pairFinder {
	f := &pairFinder{hasKeys: len(e.Keys) > 0, places: map[table.Place]bool{}, texts: map[rowID][][]byte{}}
	for _, pair := range pairs {
		earlier, later := idsOf(pair)
		for _, id := range []rowID{earlier, later} {
			f.places[id.place] = true
			f.texts[id] = nil
		}
	}
	f.missing = len(f.texts)
	return f
}

// collect copies the texts of the i-th row of a batch, if it is wanted.
func (f *pairFinder) collect(b *table.Batch, i int) {
	place := b.Place(i)
	if !f.places[place] {
		return
	}
	id := rowID{place: place, time: b.Time(i)}
	if f.hasKeys {
		id.key = string(table.AppendKey(nil, b.Keys, int(b.Index[i])))
	}
	id.isRepeat = f.texts[id] != nil
	texts, isWanted := f.texts[id]
	if !isWanted || texts != nil {
		return
	}
	texts = make([][]byte, len(b.Texts))
	for column := range texts {
		texts[column] = bytes.Clone(b.Texts[column].At(i))
	}
	f.texts[id] = texts
	f.missing--
}

// textsOf returns nil for a row that was not found.
func (f *pairFinder) textsOf(pair series.Case) (earlier, later [][]byte) {
	earlierID, laterID := idsOf(pair)
	return f.texts[earlierID], f.texts[laterID]
}
