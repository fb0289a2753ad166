package windowing

import (
	"slices"

	"tsthin/internal/table"
)

// Grouping is what happens to a batch before its turn comes.
type Grouping struct {
	Range    *table.Range
	SkipBad  bool
	Adjacent bool // keep the rows in input order, so that a series may have several groups
}

// Grouper drops a batch's unwanted rows and brings each series' rows together. Each worker needs its own.
type Grouper struct {
	Grouping
	keys    batchKeys
	joined  table.Texts
	key     []byte
	rows    []int32 // those that stay, in their new order
	numbers []int32
	starts  []int32

	spareInts   []int32
	spareTimes  []int64
	spareFloats []float64
	spareRests  []int16
	spareSpans  []table.Span
}

// Prepare leaves in Bad the rows that were skipped and then, if there is one, the row that stops the run.
// Rows after that are dropped. A batch with folds keeps its rows beyond the range, for Stamper to drop.
func (g *Grouper) Prepare(b *table.Batch) {
	moved := g.filter(b)
	b.Groups, b.KeyBytes = b.Groups[:0], b.KeyBytes[:0]
	switch {
	case len(g.rows) == 0:
	case len(b.Keys) == 0:
		b.Groups = append(b.Groups, table.Group{To: int32(len(g.rows))})
	default:
		moved = g.group(b) || moved
	}
	if b.Len = len(g.rows); moved {
		g.gather(b)
	}
	for i := range b.Groups {
		if group := &b.Groups[i]; len(b.Times) > 0 {
			group.Rising = isRising(b.Times[group.From:group.To])
		}
	}
}

func isRising(times []int64) bool {
	for i := 1; i < len(times); i++ {
		if times[i] <= times[i-1] {
			return false
		}
	}
	return true
}

func (g *Grouper) filter(b *table.Batch) (moved bool) {
	ranged := g.Range != nil && len(b.Times) > 0
	g.rows = append(g.rows[:0], b.Index...)
	if len(b.Bad) == 0 && !ranged {
		return false
	}
	const dropped = -1
	counted := b.Bad[:0]
	for _, bad := range b.Bad {
		if bad.Timed && bad.Doubt == nil && ranged && !g.Range.Holds(b.Times[bad.Row]) {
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

// number gives each row the number of its key, and counts the rows of each key in starts.
func (g *Grouper) number(b *table.Batch) (changes int) {
	keys := &b.Keys[0]
	if len(b.Keys) > 1 {
		keys = &g.joined
		keys.Reset(b.Len, nil)
		for _, row := range g.rows {
			g.key = AppendKey(g.key[:0], b.Keys, int(row))
			keys.Set(int(row), g.key)
		}
	}
	g.numbers = table.Resize(g.numbers, len(g.rows))
	g.keys.numberAll(g.numbers, keys, g.rows)
	g.starts = table.Resize(g.starts, len(g.keys.entries))
	clear(g.starts)
	counts, previous := g.starts, int32(-1)
	for _, number := range g.numbers {
		if counts[number]++; number != previous {
			changes++
		}
		previous = number
	}
	return changes
}

func (g *Grouper) group(b *table.Batch) (moved bool) {
	changes := g.number(b)
	b.KeyBytes = append(b.KeyBytes, g.keys.text...)
	keyOf := func(number int32) []byte { return b.KeyBytes[g.keys.entries[number].start:g.keys.entries[number].end] }
	if g.Adjacent || changes == len(g.starts) {
		for i, number := range g.numbers {
			if i == 0 || number != g.numbers[i-1] {
				b.Groups = append(b.Groups, table.Group{Key: keyOf(number), From: int32(i)})
			}
			b.Groups[len(b.Groups)-1].To = int32(i + 1)
		}
		return false
	}
	total := int32(0)
	for number, count := range g.starts {
		b.Groups = append(b.Groups, table.Group{Key: keyOf(int32(number)), From: total, To: total + count})
		g.starts[number], total = total, total+count
	}
	sorted, starts, rows := table.Resize(g.spareInts, len(g.rows)), g.starts, g.rows[:len(g.numbers)]
	for i, number := range g.numbers {
		at := starts[number]
		sorted[at], starts[number] = rows[i], at+1
	}
	g.rows, g.spareInts = sorted, g.rows
	return true
}

func (g *Grouper) gather(b *table.Batch) {
	b.Index = append(b.Index[:0], g.rows...)
	reorder(&b.Times, &g.spareTimes, g.rows)
	for i := range b.Numbers {
		reorder(&b.Numbers[i].Near, &g.spareFloats, g.rows)
		reorder(&b.Numbers[i].Rest, &g.spareRests, g.rows)
	}
	for i := range b.Texts {
		reorder(&b.Texts[i].Spans, &g.spareSpans, g.rows)
	}
}

func reorder[T int16 | int64 | float64 | table.Span](column, spare *[]T, rows []int32) {
	if len(*column) == 0 {
		return
	}
	from, to := *column, table.Resize(*spare, len(rows))
	for i, row := range rows {
		to[i] = from[row]
	}
	*column, *spare = to, from
}
