package aggregate

import (
	"math"

	"tsthin/internal/number"
)

func init() { register(Function{Name: "rms", attach: summarize((*meanSquare).root)}) }

// meanSquare is the summary for rms.
type meanSquare struct {
	count   int64
	squares number.SquareSum
}

func (m *meanSquare) add(c cells) {
	// Locals stay in registers.
	count := m.count
	squares := m.squares
	for _, value := range c.floats() {
		if !math.IsNaN(value) {
			count++
			squares = squares.Plus(value, value)
		}
	}
	m.count = count
	m.squares = squares
}

func (m meanSquare) Merge(later meanSquare) meanSquare {
	return meanSquare{count: m.count + later.count, squares: m.squares.Merge(later.squares)}
}

func (m *meanSquare) root() result {
	if m.count == 0 {
		return result{}
	}
	return floatResult(m.squares.Root(float64(m.count)))
}
