package aggregate

import "tsthin/internal/table"

var (
	firstFunction = Function{Name: "first", TakesText: true, KeepsType: true, attach: summarize((*first).result)}
	lastFunction  = Function{Name: "last", TakesText: true, KeepsType: true, attach: summarize((*last).result)}
)

func init() {
	register(firstFunction)
	register(lastFunction)
}

// first is the earliest value, and last the latest.
type (
	first struct{ value result }
	last  struct{ value result }
)

// copyValue sets a result to the cell of a row. For text, it overwrites the result's buffer.
// That is safe, because the result is not copied before its pane has ended.
func copyValue(to *result, c cells, row int) {
	if c.column.IsText {
		to.kind = table.String
		if to.text == nil {
			to.text = new([]byte)
		}
		*to.text = append((*to.text)[:0], c.texts().At(row)...)
		return
	}
	to.kind = table.Number
	to.exact = true
	to.number = c.numbers().At(row)
}

func (f *first) add(c cells) {
	if !f.value.isNull() {
		return
	}
	if row, found := c.firstValue(); found {
		copyValue(&f.value, c, row)
	}
}

func (f first) Merge(later first) first {
	if f.value.isNull() {
		return later
	}
	return f
}

func (f *first) result() result { return f.value }

func (l *last) add(c cells) {
	if row, found := c.lastValue(); found {
		copyValue(&l.value, c, row)
	}
}

func (l last) Merge(later last) last {
	if later.value.isNull() {
		return l
	}
	return later
}

func (l *last) result() result { return l.value }
