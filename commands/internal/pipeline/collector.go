package pipeline

import (
	"cmp"
	"encoding/binary"
	"slices"

	"tsthin/internal/spill"
	"tsthin/internal/table"
)

// A result is a time, a place, the length of a record, the record, and then any computed cells.
const resultHeader = 8 + 12 + 4

func appendResultHeader(dst []byte, time int64, place table.Place) []byte {
	return append(appendPlace(binary.LittleEndian.AppendUint64(dst, uint64(time)), place), 0, 0, 0, 0)
}

func endRecord(result []byte) []byte {
	binary.LittleEndian.PutUint32(result[resultHeader-4:], uint32(len(result)-resultHeader))
	return result
}

func openResult(result []byte, row *table.Row) (cells []byte) {
	row.Time = int64(binary.LittleEndian.Uint64(result))
	row.Place, _ = cutPlace(result[8:])
	end := resultHeader + int(binary.LittleEndian.Uint32(result[resultHeader-4:]))
	row.Record = result[resultHeader:end]
	return result[end:]
}

func appendCells(dst []byte, cells []table.Cell) []byte {
	for i := range cells {
		dst = cells[i].Pack(dst)
	}
	return dst
}

// collector puts results back in input order. It implements table.Output.
type collector struct {
	*runner
	encoding *encoding
	decoder  table.Decoder
	err      error

	direct bool // the results come in order
	unique bool // the same result may come several times
	latest spill.Key

	held       *spill.Sorter
	added      int
	dueAt      int64
	live       []liveResult // of the series being fed
	liveSeries map[int32][]liveResult

	keys   [][]byte // by series: the place of its first row, and its key cells
	result []byte
}

type liveResult struct {
	key    spill.Key
	result []byte
}

// leastRelease spares small outputs the search for what is final.
const leastRelease = 1 << 20

func (r *runner) newCollector() (*collector, error) {
	encoding, err := r.newEncoding()
	if err != nil {
		return nil, err
	}
	return &collector{
		runner: r, encoding: encoding, decoder: r.input.NewDecoder(r.isNative()),
		direct: r.task.InOrder && len(r.setting.Keys) == 0 && !r.task.needsCensus(),
		unique: !r.task.InOrder && (r.job.Layout == Rows || r.job.Layout == Long), latest: spill.Key{Major: -1},
		held: spill.NewSorter(r.ctx, r.Budget, r.Budget.Limit/4), dueAt: leastRelease, liveSeries: map[int32][]liveResult{},
	}, nil
}

func (c *collector) close() {
	c.held.Close()
	c.encoding.close()
}

func (c *collector) fail(err error) {
	if err != nil && c.err == nil {
		c.err = err
	}
}

func (c *collector) add(key spill.Key) {
	switch {
	case c.err != nil:
	case c.direct:
		c.fail(c.write(key, c.result))
	case c.Read.Live:
		c.live = append(c.live, liveResult{key, slices.Clone(c.result)})
	default:
		c.held.Add(key, c.result)
		c.added++
	}
}

func (c *collector) write(key spill.Key, result []byte) error {
	if c.unique && key == c.latest {
		return nil
	}
	c.latest = key
	c.tally.out++
	return c.encoding.add(result)
}

func (c *collector) Keep(run *table.Rows, i int) {
	c.result = endRecord(run.Source.AppendRecord(appendResultHeader(c.result[:0], run.Time(i), run.Place(i)), int(run.Index[i])))
	c.add(spill.Key{Major: run.Position(i)})
}

func (c *collector) KeepAs(position int64, row *table.Row, more []table.Cell) {
	c.result = appendCells(endRecord(append(appendResultHeader(c.result[:0], row.Time, row.Place), row.Record...)), more)
	c.add(spill.Key{Major: position})
}

func (c *collector) Emit(window *table.Window, lead, rest []table.Cell) {
	c.startComputed(window, nil, lead)
	c.result = appendCells(c.result, rest)
	c.add(spill.Key{Major: window.Position, Minor: window.Rank})
}

// startComputed packs a result up to its keys. Messages about it will name row, or else the series' first.
func (c *collector) startComputed(window *table.Window, row *table.Row, lead []table.Cell) {
	place, keys := cutPlace(c.keys[window.Series])
	if row != nil {
		place = row.Place
	}
	time := window.FirstTime
	if c.task.TimedWindows {
		time = window.Start
	}
	c.result = append(appendCells(appendResultHeader(c.result[:0], time, place), lead), keys...)
}

func (c *collector) addSeries(series int32, row *table.Row) {
	if !c.job.Layout.spellsKeys() {
		return
	}
	for int(series) >= len(c.keys) {
		c.keys = append(c.keys, nil)
	}
	c.result = appendPlace(c.result[:0], row.Place)
	cells := c.cellsOf(row)
	for _, column := range c.setting.Keys {
		c.result = cells[column].Pack(c.result)
	}
	c.keys[series] = slices.Clone(c.result)
}

// cellsOf gives nulls after a failure.
func (c *collector) cellsOf(row *table.Row) []table.Cell {
	cells, err := c.decoder.Cells(row)
	if c.fail(err); err != nil {
		return make([]table.Cell, len(c.setting.Columns))
	}
	return cells
}

// isDue reports whether enough is held to be worth asking every series what is final.
func (c *collector) isDue(series int) bool { return c.held.Held() >= c.dueAt && c.added >= series/4 }

func (c *collector) release(before int64) {
	if c.err == nil {
		c.fail(c.held.Drain(before, c.write))
	}
	c.added, c.dueAt = 0, max(leastRelease, 2*c.held.Held())
}

// releaseLive writes the results of one series that are final. It must follow each call to its reducer.
func (c *collector) releaseLive(series int32, before int64) {
	waiting := c.liveSeries[series]
	waiting = append(waiting, c.live...)
	if len(c.live) > 0 {
		slices.SortStableFunc(waiting, func(a, b liveResult) int {
			return cmp.Or(cmp.Compare(a.key.Major, b.key.Major), cmp.Compare(a.key.Minor, b.key.Minor))
		})
	}
	for c.live = c.live[:0]; len(waiting) > 0 && waiting[0].key.Major < before && c.err == nil; waiting = waiting[1:] {
		c.fail(c.write(waiting[0].key, waiting[0].result))
	}
	if c.liveSeries[series] = waiting; len(waiting) == 0 {
		delete(c.liveSeries, series)
	}
}

func (c *collector) endBatch() error {
	if c.fail(c.held.Err()); c.Read.Live && c.err == nil {
		c.fail(c.encoding.flush())
	}
	return c.err
}

func (c *collector) commit() (notes []string, err error) {
	if c.err == nil {
		c.fail(c.held.Each(c.write))
	}
	if c.held.Close(); c.err != nil {
		return nil, c.err
	}
	return c.encoding.commit()
}
