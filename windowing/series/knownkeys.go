package series

import (
	"unsafe"

	"tsthin/internal/table"
)

// A lane knows a series by its number in the lane's Directory. A grouper cannot ask for that number, since it works
// ahead of the lanes. So the grouper gives each series an alias, and sends the key to the lane only with the alias's first use.
// The lane remembers the aliases in its Aliases. The key of a known series is then never built, copied or looked up again.

// knownKeys is the keys that a grouper remembers. They are numbered in the order that they first appeared.
type knownKeys struct {
	columns []textNumbers // for each key column: the numbers of its texts
	// pairs has a table for each column after the first, and combines the columns' numbers one by one.
	// If a key's three texts have the numbers a, b and c, then the key's number is pairs[1](pairs[0](a, b), c).
	pairs         []pairNumbers
	homes         []home  // by a key's number
	aliasCounts   []int32 // by lane: how many aliases have been given out
	rowsSeen      int
	columnNumbers []int32 // reused for the numbers of one column's texts
}

// home is a key's lane, and its alias there.
type home struct{ lane, alias int32 }

func newKnownKeys(columns, lanes int) *knownKeys {
	return &knownKeys{
		columns:     make([]textNumbers, columns),
		pairs:       make([]pairNumbers, columns-1),
		aliasCounts: make([]int32, lanes),
	}
}

// size is the memory in bytes.
func (k *knownKeys) size() int {
	size := cap(k.homes) * int(unsafe.Sizeof(home{}))
	for i := range k.columns {
		size += k.columns[i].size()
	}
	for i := range k.pairs {
		size += k.pairs[i].size()
	}
	return size
}

// numberAll sets numbers[i] to the number of the key in the source's row rows[i]. It lists the new keys in b.Lanes.
func (k *knownKeys) numberAll(numbers []int32, b *table.Batch, rows []int32) {
	k.rowsSeen += len(rows)
	k.columns[0].numberAll(numbers, &b.Keys[0], rows)
	keyCount := len(k.columns[0].entries)
	for i := 1; i < len(k.columns); i++ {
		k.columnNumbers = table.Resize(k.columnNumbers, len(rows))
		k.columns[i].numberAll(k.columnNumbers, &b.Keys[i], rows)
		pairs := &k.pairs[i-1]
		pairs.numberAll(numbers, k.columnNumbers, keyCount, len(k.columns[i].entries))
		keyCount = int(pairs.count)
	}
	// Keys are numbered in the order that they first appear, so the next new key always has the number len(k.homes).
	for i := 0; len(k.homes) < keyCount; i++ {
		if isNew := int(numbers[i]) == len(k.homes); isNew {
			k.addKey(b, rows[i])
		}
	}
}

// addKey gives the key in one of the source's rows a lane and an alias, and adds the key to that lane's NewKeys.
func (k *knownKeys) addKey(b *table.Batch, row int32) {
	start := len(b.KeyBytes)
	b.KeyBytes = table.AppendKey(b.KeyBytes, b.Keys, int(row))
	hash := hashKey(b.KeyBytes[start:])
	lane := laneOf(hash, len(b.Lanes))
	span := table.Span{Start: uint32(start), End: uint32(len(b.KeyBytes))}
	b.Lanes[lane].NewKeys = append(b.Lanes[lane].NewKeys, table.HashedKey{Hash: hash, Span: span})
	k.homes = append(k.homes, home{lane: int32(lane), alias: k.aliasCounts[lane]})
	k.aliasCounts[lane]++
}

// Aliases is what one lane knows of the aliases of all groupers in a pass. The zero value is empty.
type Aliases struct {
	byGrouper [][]int32 // for each grouper and each of its aliases: the number of the series
}

// Resolve returns a batch's runs for the lane, with the number of each run's series in place of its alias.
// It adds the new keys to the directory. It must get each grouper's batches in the order in which they were prepared.
func (a *Aliases) Resolve(b *table.Batch, lane int, directory *Directory) []table.Run {
	for len(a.byGrouper) <= b.Grouper {
		a.byGrouper = append(a.byGrouper, nil)
	}
	laneRuns := &b.Lanes[lane]
	series := a.byGrouper[b.Grouper][:laneRuns.KeptAliases]
	series = directory.AppendNumbers(series, laneRuns.NewKeys, b.KeyBytes)
	a.byGrouper[b.Grouper] = series
	runs := laneRuns.Runs
	for i := range runs {
		runs[i].Series = series[runs[i].Series]
	}
	return runs
}
