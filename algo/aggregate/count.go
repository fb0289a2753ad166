package aggregate

func init() {
	register(Function{Name: "count", TakesText: true, Counts: true, attach: summarize((*counter).result)})
}

// counter is the number of cells that have a value.
type counter int64

func (n *counter) add(c cells) {
	count := *n
	for row := c.lo; row < c.hi; row++ {
		if c.hasValue(row) {
			count++
		}
	}
	*n = count
}

func (n counter) Merge(later counter) counter { return n + later }

func (n *counter) result() result { return integerResult(int64(*n)) }
