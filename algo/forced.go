package algo

import (
	"bytes"
	"math"

	"tsthin/internal/condition"
	"tsthin/internal/table"
)

// Forcing says which rows are forced: kept for --keep or --keep-changes, whatever the reducer decides.
// It is only read, so lanes may share it.
type Forcing struct {
	Tests   []Tested  // a row that meets any of these is forced
	Watched []Watched // the two rows around a change in any of these are forced
}

// Tested is a condition of --keep, with the column that it tests.
type Tested struct {
	*condition.Test
	Cells   Column
	OnTimes bool // the condition tests Rows.Times, and Cells is unused
}

// Watched is a column of --keep-changes. Its cells compare as they do in dedupe.
type Watched struct {
	Index   int // in Rows.Texts
	Numeric bool
}

func (w Watched) same(a, b []byte) bool {
	column := Compared{Numeric: w.Numeric}
	return column.sameText(a, b, nil)
}

func (w Watched) cell(rows *table.Rows, i int) []byte { return textOrNil(&rows.Texts[w.Index], i) }

// LooksBack reports whether a row may be forced by the one after it.
func (f Forcing) LooksBack() bool { return len(f.Watched) > 0 }

// Covers reports whether row j of b can be dropped as a repeat of row i of a, without hiding a cell that forces a row.
func (f Forcing) Covers(a *table.Rows, i int, b *table.Rows, j int) bool {
	for _, w := range f.Watched {
		if !w.same(w.cell(a, i), w.cell(b, j)) {
			return false
		}
	}
	for _, t := range f.Tests {
		if !t.OnTimes && t.meetsWithNewCell(a, i, b, j) {
			return false
		}
	}
	return true
}

// meetsWithNewCell reports whether the cell in row j of b meets the test, and differs from the cell in row i of a.
func (t Tested) meetsWithNewCell(a *table.Rows, i int, b *table.Rows, j int) bool {
	if !t.Cells.IsText {
		first := a.Numbers[t.Cells.Index].At(i)
		second := b.Numbers[t.Cells.Index].At(j)
		// Both comparisons are needed: two nulls are unequal NaNs with the same bits, and 0 equals -0 despite its bits.
		hasSameBits := math.Float64bits(first.Float) == math.Float64bits(second.Float) && first.Residual == second.Residual
		return !hasSameBits && first != second && t.MeetsNumber(second)
	}
	first := textOrNil(&a.Texts[t.Cells.Index], i)
	second := textOrNil(&b.Texts[t.Cells.Index], j)
	if second == nil {
		return first != nil && t.MeetsNull()
	}
	return (first == nil || !bytes.Equal(first, second)) && t.MeetsText(second)
}

// Forcer finds the forced rows of one lane. It neither holds nor writes rows. It is not safe for concurrent use.
type Forcer struct {
	Forcing
	matchers []*condition.Matcher // one for each test

	hasRows     table.BySeries[bool]
	latestCells ByColumn[table.Handle] // the watched cells of each series' latest row; noText for a null
	texts       table.Slabs            // the texts of latestCells

	// These buffers are reused from run to run.
	forced    []bool
	mayDiffer []bool
	matches   []int32
}

// NewForcer returns a Forcer that has seen no row.
func (f Forcing) NewForcer() *Forcer {
	forcer := &Forcer{Forcing: f, latestCells: NewByColumn[table.Handle](len(f.Watched))}
	for _, t := range f.Tests {
		forcer.matchers = append(forcer.matchers, t.NewMatcher())
	}
	return forcer
}

// Mark tells which rows of a run are forced. It must be given each run of a series once, in order, and no empty run.
//
// forced[k] is for row run.From+k. The slice belongs to the Forcer, which overwrites it in the next call.
// forcesPrevious says that the series' last row before the run is forced too, which can happen only under LooksBack.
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
		latestCell := f.latestCells.At(run.Series, c)
		changesAtStart := !w.same(f.text(*latestCell), w.cell(rows, int(run.From)))
		forcesPrevious = forcesPrevious || changesAtStart && *hasRows
		changesWithin := run.Len() > 1 && f.markChanges(w, rows, run)
		if changesAtStart || changesWithin {
			f.remember(latestCell, w.cell(rows, int(run.To)-1))
		}
	}
	*hasRows = true
	f.forced[0] = f.forced[0] || forcesPrevious
	return f.forced, forcesPrevious
}

// match returns the indexes of the rows of a run that meet the test with the given index.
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
	hasChange := false
	for k, mayDiffer := range f.mayDiffer {
		if mayDiffer && !w.same(w.cell(rows, lo+k), w.cell(rows, lo+k+1)) {
			f.forced[k] = true
			f.forced[k+1] = true
			hasChange = true
		}
	}
	return hasChange
}

// text returns a cell that remember has stored, or nil for a null.
func (f *Forcer) text(handle table.Handle) []byte {
	if handle == noText {
		return nil
	}
	return f.texts.At(handle)
}

// remember stores a copy of a cell under a handle, in place of the handle's old cell. text is nil for a null.
func (f *Forcer) remember(handle *table.Handle, text []byte) {
	if *handle != noText {
		f.texts.Free(*handle)
		*handle = noText
	}
	if text != nil {
		var stored []byte
		*handle, stored = f.texts.Add(len(text))
		copy(stored, text)
	}
}
