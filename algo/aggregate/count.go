package aggregate

func countFunction() Function {
	return Function{Name: "count", TakesText: true, Counts: true, start: fold(func(c counter) Result { return integerResult(int64(c)) })}
}

type counter int64

func (c counter) with(cells *Cells) counter {
	for i := range cells.Times {
		if cells.counts(i) {
			c++
		}
	}
	return c
}

func (c counter) Merge(later counter) counter { return c + later }
