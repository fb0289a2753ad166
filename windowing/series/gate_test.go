package series

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"tsthin/internal/table"
	"tsthin/internal/table/tabletest"
)

// admitSlowly returns the lines that pass in each series or, if there is one, the two lines of the first violation.
func admitSlowly(rows []tabletest.Row, policy Policy) (passed map[string][]int64, violation [2]int64) {
	passed = map[string][]int64{}
	for _, row := range rows {
		own := passed[row.Key]
		if len(own) == 0 {
			passed[row.Key] = []int64{row.Line}
			continue
		}
		before := rows[own[len(own)-1]-1]
		switch {
		case row.Time < before.Time, row.Time == before.Time && policy == Refuse:
			return nil, [2]int64{before.Line, row.Line}
		case row.Time > before.Time, policy == KeepAll:
			passed[row.Key] = append(own, row.Line)
		case policy.HoldsBack():
			own[len(own)-1] = row.Line
		}
	}
	return passed, violation
}

// laterRow merges two rows into the later one.
type laterRow struct{}

func (laterRow) Merge(into *table.RowBuffer, _ *table.Rows, _ int, later *table.Rows, j int) {
	into.Append(later, j, j+1)
}

func admit(rows []tabletest.Row, policy Policy, batchSize int) (passed map[string][]int64, violation [2]int64) {
	passed = map[string][]int64{}
	var grouper Grouper
	gate := Gate{Policy: policy, RowMerger: laterRow{}, Directory: new(Directory)}
	var aliases Aliases
	note := func(some Passed) {
		for _, run := range some.Runs {
			key := string(gate.Directory.Key(run.Series))
			for i := run.From; i < run.To; i++ {
				passed[key] = append(passed[key], some.Rows.Place(int(i)).Line)
			}
		}
	}
	for part := range slices.Chunk(rows, batchSize) {
		b := tabletest.NewBatch(part)
		grouper.Prepare(b)
		all, found := gate.Admit(&b.Rows, aliases.Resolve(b, 0, gate.Directory))
		if found != nil {
			return nil, [2]int64{found.Before.Place.Line, found.After.Place.Line}
		}
		for _, some := range all {
			note(some)
		}
		b.Recycle()
	}
	_ = gate.Finish(func(waiting Passed) error {
		note(waiting)
		return nil
	})
	return passed, violation
}

func TestTheGateMatchesItsSlowTwin(t *testing.T) {
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 2))
		rows := tabletest.NewRows(random, 300, 1+random.IntN(20))
		tick := []int64{1, 40, 400}[random.IntN(3)]
		for i := range rows {
			rows[i].Time /= tick
		}
		for range random.IntN(3) {
			rows[random.IntN(len(rows))].Time = -1
		}
		policy := []Policy{Refuse, KeepFirst, KeepLast, KeepAll, Merge}[seed%5]
		got, gotViolation := admit(rows, policy, 1+random.IntN(100))
		want, wantViolation := admitSlowly(rows, policy)
		if gotViolation != wantViolation || !maps.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("seed %d, %s: got %v and the violation %v, want %v and %v", seed, policy, got, gotViolation, want, wantViolation)
		}
	}
}

func TestTheRowThatMayBeReplacedIsPending(t *testing.T) {
	gate := Gate{Policy: KeepLast}
	b := tabletest.NewBatch([]tabletest.Row{{Line: 1, Time: 1}, {Line: 2, Time: 2}})
	_, violation := gate.Admit(&b.Rows, []table.Run{{To: 2, Rising: true}})
	if got := gate.Pending(0); got != 2 || violation != nil {
		t.Errorf("position %d is pending, want 2", got)
	}
}
