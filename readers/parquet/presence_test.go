package parquet

import (
	"math/rand/v2"
	"slices"
	"testing"

	"tsthin/internal/parquetrow"
)

func TestPresenceAgreesWithTheLevels(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var p presence
	for range 1000 {
		highest := byte(1 + random.IntN(2))
		nullShare := []float64{0.005, 0.5, 1}[random.IntN(3)]
		levels := make([]byte, 1+random.IntN(4*spanEntries))
		for i := range levels {
			levels[i] = highest
			if random.Float64() < nullShare {
				levels[i] = byte(random.IntN(int(highest)))
			}
		}
		if err := p.indexValues(levels, highest); err != nil {
			t.Fatal(err)
		}
		checkPresence(t, p, levels, highest)

		levels[random.IntN(len(levels))] = highest + 1
		if p.indexValues(levels, highest) == nil {
			t.Fatalf("%v passes with a highest level of %d", levels, highest)
		}
	}
}

func TestBothWaysInsertTheSameNulls(t *testing.T) {
	const null = -1
	random := rand.New(rand.NewPCG(3, 4))
	for range 1000 {
		data := new(pageData)
		nullShare := random.Float64() * random.Float64()
		for range 1 + random.IntN(4*spanEntries) {
			data.definitions = append(data.definitions, byte(random.Float64()+1-nullShare))
		}
		if err := data.indexValues(data.definitions, 1); err != nil {
			t.Fatal(err)
		}
		first := random.IntN(len(data.definitions))
		end := first + 1 + random.IntN(len(data.definitions)-first)
		s := pageSlice{
			page:       &page{pageData: data},
			leaf:       &leaf{Leaf: parquetrow.Leaf{MaxDefinition: 1}},
			firstEntry: first,
			firstValue: data.valueIndex(first),
			endValue:   data.valueIndex(end),
		}
		want := make([]float64, end-first)
		for i := range want {
			want[i] = float64(i)
		}
		got := slices.Clone(want)
		insertManyNulls(s, want, null)
		insertFewNulls(s, got, null)
		if !slices.Equal(got, want) {
			t.Fatalf("the levels %v give %v", data.definitions[first:end], got)
		}
	}
}

func checkPresence(t *testing.T, p presence, levels []byte, highest byte) {
	t.Helper()
	values := 0
	lastNull := -1
	for entry, level := range levels {
		if level == highest {
			values++
		} else {
			lastNull = entry
		}
		if p.hasValueAt(entry) != (level == highest) || p.valueIndex(entry+1) != values {
			t.Fatalf("entry %d of %v is miscounted", entry, levels)
		}
		if lastNull >= 0 && p.lastNull(entry+1) != lastNull {
			t.Fatalf("the last null up to entry %d of %v is %d", entry, levels, p.lastNull(entry+1))
		}
	}
}
