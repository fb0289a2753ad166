package aggregate

import "tsthin/internal/table"

func firstFunction() Function {
	return Function{Name: "first", TakesText: true, KeepsType: true, start: fold(func(f first) Result { return Result(f) })}
}

func lastFunction() Function {
	return Function{Name: "last", TakesText: true, KeepsType: true, start: fold(func(l last) Result { return Result(l) })}
}

type (
	first Result
	last  Result
)

func (c *Cells) result(i int) Result {
	if c.Texts != nil {
		return Result{Kind: table.String, Text: string(c.Texts.At(i))}
	}
	return exactResult(c.Numbers.At(i))
}

func (f first) with(cells *Cells) first {
	for i := 0; i < len(cells.Times) && f.Kind == table.Null; i++ {
		if cells.counts(i) {
			f = first(cells.result(i))
		}
	}
	return f
}

func (f first) Merge(later first) first {
	if f.Kind == table.Null {
		return later
	}
	return f
}

func (l last) with(cells *Cells) last {
	for i := len(cells.Times) - 1; i >= 0; i-- {
		if cells.counts(i) {
			return last(cells.result(i))
		}
	}
	return l
}

func (l last) Merge(later last) last {
	if later.Kind == table.Null {
		return l
	}
	return later
}
