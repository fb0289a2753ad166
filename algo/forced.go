package algo

import (
	"bytes"
	"math"

	"tsthin/internal/condition"
	"tsthin/internal/table"
)

// Forcing says which rows have to be kept, whatever a reducer makes of them. It is only read, so lanes may share it.
type Forcing struct {
	Tests   []Tested  // a row that meets any is forced
	Watched []Watched // so are the two rows around a change in any
}

// Tested is a condition, and where its column is in the rows.
type Tested struct {
	*condition.Test
	Cells   Column
	OnTimes bool // it is the rows' Times, and Cells does not count
}

// Watched is a column whose changes force rows. Its cells compare as they do in dedupe.
type Watched struct {
	Index   int // among the rows' Texts
	Numeric bool
}

func (w Watched) same(a, b []byte) bool {
	column := Compared{Numeric: w.Numeric}
	return column.sameText(a, b, nil)
}

func (w Watched) cell(rows *table.Rows, i int) []byte { return textOrNil(&rows.Texts[w.Index], i) }

// LooksBack reports whether a row may be forced by the one after it.
func (f Forcing) LooksBack() bool { return len(f.Watched) > 0 }

// Covers reports whether row j of b can be dropped as a repeat of row i of a, with no loss of what would force it.
func (f Forcing) Covers(a *table.Rows, i int, b *table.Rows, j int) bool {
	for _, w := range f.Watched {
		if !w.same(w.cell(a, i), w.cell(b, j)) {
			return false
		}
	}
	for _, t := range f.Tests {
		if !t.OnTimes && t.meetsAnew(a, i, b, j) {
			return false
		}
	}
	return true
}

// meetsAnew reports whether row j of b meets the test, with another cell than row i of a.
func (t Tested) meetsAnew(a *table.Rows, i int, b *table.Rows, j int) bool {
	if !t.Cells.IsText {
		first := a.Numbers[t.Cells.Index].At(i)
		second := b.Numbers[t.Cells.Index].At(j)
		// Bits are compared, since two nulls are NaNs and so not equal.
		isSame := math.Float64bits(first.Float) == math.Float64bits(second.Float) && first.Residual == second.Residual
		return !isSame && first != second && t.MeetsNumber(second)
	}
	first := textOrNil(&a.Texts[t.Cells.Index], i)
	second := textOrNil(&b.Texts[t.Cells.Index], j)
	if second == nil {
		return first != nil && t.MeetsNull()
	}
	return (first == nil || !bytes.Equal(first, second)) && t.MeetsText(second)
}

// Forcer finds the forced rows of one lane. It holds no row and writes none.
type Forcer struct {
	Forcing
	matchers []*condition.Matcher // one for each test

	hasRows table.BySeries[bool]
	latest  ByColumn[table.Handle] // the watched cells of each series' latest row; zero for a null
	texts   table.Slabs            // of those cells

	forced    []bool
	mayDiffer []bool
	matches   []int32
}

// NewForcer returns a Forcer that has seen no row.
func (f Forcing) NewForcer() *Forcer {
	forcer := &Forcer{Forcing: f, latest: NewByColumn[table.Handle](len(f.Watched))}
	for _, t := range f.Tests {
		forcer.matchers = append(forcer.matchers, t.NewMatcher())
	}
	return forcer
}

// Mark must be given each run of a series once, in order, and no empty one. forced[k] is for row run.From+k, and lasts until
// the next call. forcesPrevious says that the series' row before the run is forced too. So under LooksBack,
// a run's last row may yet be forced by the next run.
func (f *Forcer) Mark(rows *table.Rows, run table.Run) (forced []bool, forcesPrevious bool) {
	f.forced = table.Resize(f.forced, run.Len())
	clear(f.forced)
	for i := range f.Tests {
		for _, row := range f.match(i, rows, run) {
			f.forced[row-run.From] = true
		}
	}
	if !f.LooksBack() {
		return f.forced, false
	}
	hasRows := f.hasRows.At(run.Series)
	for c, w := range f.Watched {
		latest := f.latest.At(run.Series, c)
		differs := !w.same(f.text(*latest), w.cell(rows, int(run.From)))
		forcesPrevious = forcesPrevious || differs && *hasRows
		changes := run.Len() > 1 && f.markChanges(w, rows, run)
		if differs || changes {
			f.remember(latest, w.cell(rows, int(run.To)-1))
		}
	}
	*hasRows = true
	f.forced[0] = f.forced[0] || forcesPrevious
	return f.forced, forcesPrevious
}

// match lists the rows of a run that meet one of the tests.
func (f *Forcer) match(test int, rows *table.Rows, run table.Run) []int32 {
	f.matches = table.Resize(f.matches, run.Len())
	for k := range f.matches {
		f.matches[k] = run.From + int32(k)
	}
	matcher := f.matchers[test]
	switch t := &f.Tests[test]; {
	case t.OnTimes:
		return matcher.Times(f.matches, rows.Times)
	case t.Cells.IsText:
		return matcher.Texts(f.matches, &rows.Texts[t.Cells.Index])
	default:
		return matcher.Numbers(f.matches, &rows.Numbers[t.Cells.Index])
	}
}

// markChanges forces the rows around each change within a run, and reports whether there is one.
func (f *Forcer) markChanges(w Watched, rows *table.Rows, run table.Run) bool {
	lo := int(run.From)
	f.mayDiffer = table.Resize(f.mayDiffer, run.Len()-1)
	clear(f.mayDiffer)
	rows.Texts[w.Index].MarkChanges(f.mayDiffer, lo+1)
	changes := false
	for k, mayDiffer := range f.mayDiffer {
		if mayDiffer && !w.same(w.cell(rows, lo+k), w.cell(rows, lo+k+1)) {
			f.forced[k] = true
			f.forced[k+1] = true
			changes = true
		}
	}
	return changes
}

func (f *Forcer) text(handle table.Handle) []byte {
	if handle == 0 {
		return nil
	}
	return f.texts.At(handle)
}

func (f *Forcer) remember(handle *table.Handle, text []byte) {
	if *handle != 0 {
		f.texts.Free(*handle)
		*handle = 0
	}
	if text != nil {
		var stored []byte
		*handle, stored = f.texts.Add(len(text))
		copy(stored, text)
	}
}
