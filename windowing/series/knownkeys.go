package series

import (
	"unsafe"

	"tsthin/internal/table"
)

// A lane knows a series by its number in the lane's Directory. A grouper cannot ask for that number, since it works
// ahead of the lanes. So it gives each series an alias of its own, and sends the lane the key only with the alias's first use.
// The lane keeps each grouper's Aliases. So the key of a known series is never built, copied or looked up again.

// knownKeys is the keys that a grouper remembers. They are numbered in the order that they first appeared.
type knownKeys struct {
	columns []textNumbers
	// pairs has a table for each column after the first. It gives a number to each pair of
	// the number for the columns so far and the number of that column's text.
	pairs       []pairNumbers
	homes       []home  // by a key's number
	aliasCounts []int32 // by lane
	rowsSeen    int
	ofColumn    []int32 // reused for the numbers of one column's texts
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

// numberAll gives each of some source's rows the number of its key, and lists the new keys in the batch.
func (k *knownKeys) numberAll(numbers []int32, b *table.Batch, rows []int32) {
	k.rowsSeen += len(rows)
	k.columns[0].numberAll(numbers, &b.Keys[0], rows)
	keyCount := len(k.columns[0].entries)
	for i := 1; i < len(k.columns); i++ {
		k.ofColumn = table.Resize(k.ofColumn, len(rows))
		k.columns[i].numberAll(k.ofColumn, &b.Keys[i], rows)
		pairs := &k.pairs[i-1]
		pairs.numberAll(numbers, k.ofColumn, keyCount, len(k.columns[i].entries))
		keyCount = int(pairs.count)
	}
	for i := 0; len(k.homes) < keyCount; i++ {
		if isNew := int(numbers[i]) == len(k.homes); isNew {
			k.introduce(b, rows[i])
		}
	}
}

// introduce gives the key of one of the source's rows a home, and lists it for its lane.
func (k *knownKeys) introduce(b *table.Batch, row int32) {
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
	byGrouper [][]int32 // for each alias, the number of its series
}

// Resolve returns a batch's runs for the lane, with the number of each run's series in place of its alias.
// It adds the new keys to the directory. It must get each grouper's batches in the order in which they were prepared.
func (a *Aliases) Resolve(b *table.Batch, lane int, directory *Directory) []table.Run {
	for len(a.byGrouper) <= b.Grouper {
		a.byGrouper = append(a.byGrouper, nil)
	}
	own := &b.Lanes[lane]
	series := a.byGrouper[b.Grouper][:own.KeptAliases]
	series = directory.AppendNumbers(series, own.NewKeys, b.KeyBytes)
	a.byGrouper[b.Grouper] = series
	runs := own.Runs
	for i := range runs {
		runs[i].Series = series[runs[i].Series]
	}
	return runs
}
