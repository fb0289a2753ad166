package windowing

import (
	"bytes"
	"slices"

	"tsthin/internal/table"
)

// Grouping is what happens to a batch before its turn comes.
type Grouping struct {
	Range    *table.Range // rows beyond it are dropped
	Judged   *table.Range // if set, a row beyond it is dropped silently for a bad value, even where Range is not set
	SkipBad  bool
	Adjacent bool // keep the rows in input order, so that a series may have several groups
}

// Grouper drops a batch's unwanted rows and brings each series' rows together. Each worker needs its own.
type Grouper struct {
	Grouping

	keys    batchKeys
	joined  table.Texts
	key     []byte
	rows    []int32 // those that stay
	numbers []int32 // for each of them: its key's number, and then its new place
	starts  []int32
	spares
}

// Prepare leaves in Bad the rows that were skipped and then, if there is one, the row that stops the run.
// Rows after that are dropped. A batch with folds keeps its rows beyond the range, for Stamper to drop.
func (g *Grouper) Prepare(b *table.Batch) {
	dropped, moved := g.filter(b), false
	b.Runs, b.KeyBytes = b.Runs[:0], b.KeyBytes[:0]
	switch {
	case len(g.rows) == 0:
	case len(b.Keys) == 0:
		b.Runs = append(b.Runs, table.Run{To: int32(len(g.rows))})
	default:
		moved = g.group(b)
	}
	if b.Len = len(g.rows); dropped {
		g.rearrange(&b.Rows, move{g.rows, false})
	}
	if moved {
		g.rearrange(&b.Rows, move{g.numbers, true})
	}
	for i := range b.Runs {
		if group := &b.Runs[i]; len(b.Times) > 0 {
			group.Rising = isRising(b.Times[group.From:group.To])
		}
	}
}

func isRising(times []int64) bool {
	for ; len(times) > 4; times = times[4:] {
		if times[1] <= times[0] || times[2] <= times[1] || times[3] <= times[2] || times[4] <= times[3] {
			return false
		}
	}
	for i := 1; i < len(times); i++ {
		if times[i] <= times[i-1] {
			return false
		}
	}
	return true
}

func (g *Grouper) filter(b *table.Batch) (changed bool) {
	ranged := g.Range != nil && len(b.Times) > 0
	g.rows = append(g.rows[:0], b.Index...)
	if len(b.Bad) == 0 && !ranged {
		return false
	}
	const dropped = -1
	counted := b.Bad[:0]
	for _, bad := range b.Bad {
		if bad.Timed && bad.Doubt == nil && g.Judged != nil && len(b.Times) > 0 && !g.Judged.Holds(b.Times[bad.Row]) {
			g.rows[bad.Row] = dropped
			continue
		}
		if counted = append(counted, bad); !g.SkipBad || bad.Fatal || bad.Doubt != nil {
			g.rows = g.rows[:bad.Row]
			break
		}
		if !bad.Absent {
			g.rows[bad.Row] = dropped
		}
	}
	b.Bad, ranged = counted, ranged && len(b.Folds) == 0
	g.rows = slices.DeleteFunc(g.rows, func(row int32) bool { return row == dropped || ranged && !g.Range.Holds(b.Times[row]) })
	return len(g.rows) < b.Len
}

func (g *Grouper) keysOf(b *table.Batch) *table.Texts {
	if len(b.Keys) == 1 {
		return &b.Keys[0]
	}
	g.joined.Reset(b.Len, nil)
	for _, row := range g.rows {
		g.key = AppendKey(g.key[:0], b.Keys, int(row))
		g.joined.Set(int(row), g.key)
	}
	return &g.joined
}

func (g *Grouper) group(b *table.Batch) (moved bool) {
	g.numbers = table.Resize(g.numbers, len(g.rows))
	g.keys.numberAll(g.numbers, g.keysOf(b), g.rows)
	b.KeyBytes = append(b.KeyBytes, g.keys.text...)
	keyOf := func(number int32) []byte { return b.KeyBytes[g.keys.entries[number].start:g.keys.entries[number].end] }
	// Keys are numbered as they appear, so the numbers never fall if each series is together.
	if numbers := g.numbers; g.Adjacent || slices.IsSorted(numbers) {
		for i, number := range numbers {
			if i == 0 || number != numbers[i-1] {
				b.Runs = append(b.Runs, table.Run{Key: keyOf(number), From: int32(i)})
			}
			b.Runs[len(b.Runs)-1].To = int32(i + 1)
		}
		return false
	}
	g.starts = table.Resize(g.starts, len(g.keys.entries))
	numbers, starts, total := g.numbers, g.starts, int32(0)
	count(starts, numbers)
	for number, rows := range starts {
		b.Runs = append(b.Runs, table.Run{Key: keyOf(int32(number)), From: total, To: total + rows})
		starts[number], total = total, total+rows
	}
	for i, number := range numbers {
		numbers[i] = starts[number]
		starts[number]++
	}
	return true
}

// count has a short cut for series that take turns.
func count(counts, numbers []int32) {
	keys := len(counts)
	if bytes.Equal(table.BytesOf(numbers[keys:]), table.BytesOf(numbers[:len(numbers)-keys])) {
		for number := range counts {
			counts[number] = int32((len(numbers) - number + keys - 1) / keys)
		}
		return
	}
	clear(counts)
	for _, number := range numbers {
		counts[number]++
	}
}
