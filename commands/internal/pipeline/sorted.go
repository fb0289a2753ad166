package pipeline

import (
	"context"
	"encoding/binary"
	"math"

	"tsthin/internal/number"
	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/windowing"
)

// sortedRows is the input in time order. Each row is stored with its converted cells, so nothing is parsed twice.
type sortedRows struct {
	*spill.Sorter
	numbers, texts int
}

func (r *runner) dropSorted() {
	if r.sorted != nil {
		r.sorted.Close()
		r.sorted = nil
	}
}

// sortRows reads the input, unless an earlier attempt has, and takes the census on the way.
func (r *runner) sortRows() error {
	if r.sorted != nil {
		return nil
	}
	plan := r.readPlan()
	plan.Sparse, r.tally.skipped = false, 0
	r.sorted = &sortedRows{spill.NewSorter(r.ctx, r.Budget, r.Budget.Limit*3/4), len(plan.Numbers), len(plan.Texts)}
	guess := newCensus(len(plan.Numbers))
	var packed []byte
	err := r.read(pass{plan: plan, adjacent: true, visit: func(b *table.Batch) error {
		guess.take(r.task, b, nil)
		for _, group := range b.Runs {
			for i := int(group.From); i < int(group.To); i++ {
				packed = packRow(table.PackBytes(packed[:0], group.Key), &b.Rows, i)
				r.sorted.Add(spill.Key{Major: b.Times[i]}, packed)
			}
		}
		r.fitMemoryLimit()
		return r.sorted.Err()
	}})
	if err != nil {
		r.dropSorted()
		return err
	}
	if r.sorted.Pin(); r.task.needsCensus() {
		r.guess = guess
	}
	return nil
}

func appendPlace(dst []byte, place table.Place) []byte {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32(dst, uint32(place.Part)), uint64(place.Line))
}

func cutPlace(packed []byte) (table.Place, []byte) {
	return table.Place{Part: int32(binary.LittleEndian.Uint32(packed)), Line: int64(binary.LittleEndian.Uint64(packed[4:]))}, packed[12:]
}

func packRow(dst []byte, run *table.Rows, i int) []byte {
	dst = appendPlace(dst, run.Place(i))
	for c := range run.Numbers {
		n := run.Numbers[c].At(i)
		dst = binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint64(dst, math.Float64bits(n.Float)), uint16(n.Residual))
	}
	for c := range run.Texts {
		if run.Texts[c].IsNull(i) {
			dst = append(dst, 0)
		} else {
			dst = table.PackBytes(append(dst, 1), run.Texts[c].At(i))
		}
	}
	return run.Source.AppendRecord(dst, int(run.Index[i]))
}

func unpackRow(store *table.RowBuffer, position, time int64, packed []byte) {
	place, packed := cutPlace(packed)
	for c := range store.Numbers {
		store.Numbers[c].Push(number.Number{Float: math.Float64frombits(binary.LittleEndian.Uint64(packed)), Residual: int16(binary.LittleEndian.Uint16(packed[8:]))})
		packed = packed[10:]
	}
	for c := range store.Texts {
		var text []byte
		isNull := packed[0] == 0
		if packed = packed[1:]; !isNull {
			text, packed = table.UnpackBytes(packed)
		}
		store.Texts[c].Push(text, isNull)
	}
	store.Times, store.Records = append(store.Times, time), append(store.Records, packed...)
	store.EndRow(position, place)
}

// replay makes batches of the sorted rows, just as a pass gives them.
func (s *sortedRows) replay(r *runner, consume func(*table.Batch) error) error {
	const batchBytes = 512 << 10
	var store table.RowBuffer
	var grouper windowing.Grouper
	batch := table.Batch{Keys: make([]table.Texts, min(len(r.setting.Keys), 1))}
	position, size := int64(0), 0
	reset := func() {
		store.Reset(s.numbers, s.texts)
		for i := range batch.Keys {
			batch.Keys[i].Reset(0, nil)
		}
		size = 0
	}
	flush := func() error {
		batch.Rows = store.Rows
		grouper.Prepare(&batch)
		r.number(&batch)
		err := consume(&batch)
		store.Rows = batch.Rows
		if reset(); err != nil {
			return err
		}
		return context.Cause(r.ctx)
	}
	reset()
	err := s.Each(func(at spill.Key, packed []byte) error {
		key, row := table.UnpackBytes(packed)
		for i := range batch.Keys {
			batch.Keys[i].Push(key, len(key) == 0)
		}
		unpackRow(&store, position, at.Major, row)
		if position, size = position+1, size+len(packed); size < batchBytes {
			return nil
		}
		return flush()
	})
	if err != nil {
		return err
	}
	return flush()
}
