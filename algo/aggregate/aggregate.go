package aggregate

import (
	"maps"
	"math"
	"slices"
	"strings"

	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/windowing"
)

// Aggregate computes one function of one column over the windows of one series.
//
// Products are wrapped in float64() throughout, which keeps processors that fuse them with a sum from rounding otherwise.
type Aggregate interface {
	Push(cells *Cells)
	// Close owes the slot a result, now or in a later call.
	Close(window *table.Window, slot Slot)
	Finish()
}

// reacher is an Aggregate whose results also depend on the points around a window. Its Function sets LooksBeyond.
type reacher interface {
	// startAfter takes the nearest point before --from, ahead of all cells.
	startAfter(point table.Point)
	// carry takes the cells that lie between windows.
	carry(cells *Cells)
	// endBefore takes the nearest point from --to on, and the time of the nearest row there, just before Finish.
	endBefore(point table.Point, nextRow int64)
}

// Cells is a stretch of one column, within one pane.
type Cells struct {
	Times   []int64
	Numbers table.Numbers
	Texts   *table.Texts // set in place of Numbers
	Pane    int64
}

// counts is false for the nulls and NaN that all aggregates leave out.
func (c *Cells) counts(i int) bool {
	if c.Texts != nil {
		return !c.Texts.IsNull(i)
	}
	return !math.IsNaN(c.Numbers.Floats[i])
}

// Result is an aggregate's value. The zero Result is null.
type Result struct {
	Kind   table.CellKind
	Number number.Number
	Exact  bool // a big Number is an integer, to be written with all its digits
	Text   string
}

func floatResult(f float64) Result {
	return Result{Kind: table.Number, Number: number.Number{Float: f}}
}

func exactResult(n number.Number) Result { return Result{Kind: table.Number, Number: n, Exact: true} }

func integerResult(i int64) Result { return exactResult(number.FromInt(i)) }

func (r Result) appendNumber(dst []byte) []byte {
	if r.Exact {
		return r.Number.Append(dst)
	}
	return number.AppendFloat(dst, r.Number.Float, 64)
}

// Slot is the place of one result.
type Slot struct {
	row   *windowRow
	index int
}

func (s Slot) set(result Result) {
	s.row.results[s.index] = result
	s.row.owed--
}

// Function is an aggregate as a user names it.
type Function struct {
	Name        string
	TakesText   bool
	Counts      bool // it gives an integer, and zero for an empty window
	KeepsType   bool // it gives integers for integers
	LooksBeyond bool // it needs the nearest points beyond --from and --to
	filling     filling
	start       func(*Resample) Aggregate
}

func functionsByName() map[string][]*Function {
	price := func(name string, f Function) *Function {
		f.Name = name
		f.filling = withHeld
		return &f
	}
	byName := map[string][]*Function{
		"ohlc": {price("open", firstFunction()), price("high", maxFunction()), price("low", minFunction()), price("close", lastFunction())},
	}
	for _, f := range []Function{
		meanFunction(), sumFunction(), minFunction(), maxFunction(), firstFunction(), lastFunction(),
		countFunction(), stddevFunction(), medianFunction(), twmeanFunction(),
	} {
		byName[f.Name] = []*Function{&f}
	}
	return byName
}

// FindFunctions returns the functions that a name stands for, or none.
func FindFunctions(name string) []*Function {
	name = strings.ToLower(strings.TrimSpace(name))
	if f, ok := percentileFunction(name); ok {
		return []*Function{&f}
	}
	return functionsByName()[name]
}

// FunctionNames lists the names for a message.
func FunctionNames() []string { return append(slices.Sorted(maps.Keys(functionsByName())), "pNN") }

// summary is the state of an aggregate that takes constant space. Its zero value is that of no cells.
type summary[S any] interface {
	windowing.Summary[S]
	with(cells *Cells) S
}

// folded keeps a summary for each pane, and merges them for windows that overlap.
type folded[S summary[S]] struct {
	current S
	pane    int64
	filled  bool
	slider  *windowing.Slider[S]
	result  func(S) Result
}

func newFolded[S summary[S]](r *Resample, result func(S) Result) *folded[S] {
	f := &folded[S]{result: result}
	if r.splitter.Overlaps {
		f.slider = new(windowing.Slider[S])
	}
	return f
}

func fold[S summary[S]](result func(S) Result) func(*Resample) Aggregate {
	return func(r *Resample) Aggregate { return newFolded(r, result) }
}

func (f *folded[S]) endPane() (ended S) {
	if f.slider != nil && f.filled {
		f.slider.Push(f.pane, f.current)
	}
	ended, f.current, f.filled = f.current, ended, false
	return ended
}

func (f *folded[S]) Push(cells *Cells) {
	if cells.Pane != f.pane {
		f.endPane()
	}
	f.current, f.pane, f.filled = f.current.with(cells), cells.Pane, true
}

func (f *folded[S]) total(window *table.Window) S {
	if ended := f.endPane(); f.slider == nil {
		return ended
	}
	return f.slider.From(window.From, nil)
}

func (f *folded[S]) Close(window *table.Window, slot Slot) { slot.set(f.result(f.total(window))) }
func (f *folded[S]) Finish()                               {}
