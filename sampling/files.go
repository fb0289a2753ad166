package sampling

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/windowing"
)

// Rule says how whole files are sampled.
type Rule struct {
	Method
	By           []string        // the columns whose values divide the files into groups
	Key          []string        // with ByKey: the columns whose values give a file its chance
	Per          *windowing.Spec // the windows that divide the groups further, or nil
	Zone         *timestamp.Zone
	TimeFromName bool // a file's time is the date in its path, and not its greatest time
}

// File is a file that may be sampled.
type File struct {
	Path       string
	Partitions []table.Partition
	Facts      *table.FileFacts // nil if the file's content has not been looked at
}

// partition returns the value of the innermost key=value folder for a column.
func (f *File) partition(column string) (string, bool) {
	for _, p := range slices.Backward(f.Partitions) {
		if strings.EqualFold(p.Key, strings.TrimSpace(column)) {
			return p.Value, true
		}
	}
	return "", false
}

// knows reports whether the file's path or facts answer the question whether all its rows have one value in a column.
func (f *File) knows(column string) bool {
	if _, inFolder := f.partition(column); inFolder {
		return true
	}
	if f.Facts == nil {
		return false
	}
	_, wasAsked := f.Facts.Values[column]
	return wasAsked
}

// key returns the file's values in some columns, encoded as the key of a series.
// It reports false unless the file has a single value in each of the columns.
func (f *File) key(columns []string) ([]byte, bool) {
	texts := make([]table.Texts, len(columns))
	for i, column := range columns {
		value, inFolder := f.partition(column)
		if !inFolder {
			onlyValue := f.Facts.Values[column]
			if onlyValue == nil {
				return nil, false
			}
			value = *onlyValue
		}
		texts[i].Reset(0, nil)
		isNull := inFolder && value == ""
		texts[i].Push([]byte(value), isNull)
	}
	return table.AppendKey(nil, texts, 0), true
}

// Columns returns the columns whose values the rule needs.
func (r Rule) Columns() []string { return slices.Concat(r.By, r.Key) }

// NeedsTime reports whether the rule needs the times in the files.
func (r Rule) NeedsTime() bool { return r.Per != nil && !r.TimeFromName }

// Knows reports whether all that the rule needs of a file is known.
func (r Rule) Knows(f File) bool {
	for _, column := range r.Columns() {
		if !f.knows(column) {
			return false
		}
	}
	return f.Facts != nil || !r.NeedsTime()
}

// timeOf returns the time that decides a file's window, and that time's axis. It reports false if the file has no time.
func (r Rule) timeOf(f *File) (int64, timestamp.Axis, bool) {
	if r.TimeFromName {
		axis := timestamp.Axis{Unit: time.Nanosecond, Zone: r.Zone}
		t, found := timeInName(f.Path, axis)
		return t, axis, found
	}
	if f.Facts.Times == nil {
		return 0, timestamp.Axis{}, false
	}
	return f.Facts.Times.Greatest, f.Facts.Times.Axis(r.Zone), true
}

// window returns the name of a file's window, which is empty without Per. It reports false if the file lies in no window.
// grids caches the grid of each axis.
func (r Rule) window(f *File, grids map[timestamp.Axis]windowing.Grid) (string, bool, error) {
	if r.Per == nil {
		return "", true, nil
	}
	t, axis, found := r.timeOf(f)
	if !found {
		return "", false, nil
	}
	if grids[axis] == nil {
		grid, err := r.Per.Grid(axis)
		if err != nil {
			return "", false, err
		}
		grids[axis] = grid
	}
	windows, _, _ := grids[axis].Open(nil, math.MinInt64, t)
	if len(windows) == 0 {
		return "", false, nil
	}
	return windowName(axis, windows[0].Label), true, nil
}

// Choose reports which files stay. The files must be in byte order of their paths, and Knows must be true for each.
// A file is skipped if it lacks a time or a single value that the rule needs. It then does not stay, even under Invert.
func (r Rule) Choose(files []File) (chosen []bool, skipped int64, err error) {
	type groupName struct{ key, window string }
	groups := map[groupName][]int{}
	grids := map[timestamp.Axis]windowing.Grid{}
	chosen = make([]bool, len(files))
	for i := range files {
		window, hasTime, err := r.window(&files[i], grids)
		if err != nil {
			return nil, 0, err
		}
		seriesKey, hasSeriesKey := files[i].key(r.By)
		sampleKey, hasSampleKey := files[i].key(r.Key)
		name := groupName{key: string(seriesKey), window: window}
		switch {
		case !hasTime || !hasSeriesKey || !hasSampleKey:
			skipped++
		case r.ByKey:
			chosen[i] = (r.keyChance(sampleKey) <= r.highestFractionChance()) != r.Invert
		default:
			groups[name] = append(groups[name], i)
		}
	}
	for name, members := range groups {
		r.chooseInGroup(chosen, r.groupSeed([]byte(name.key), name.window), members)
	}
	return chosen, skipped, nil
}

// chooseInGroup sets chosen for the files of one group. members holds their indexes.
func (r Rule) chooseInGroup(chosen []bool, seed uint64, members []int) {
	size := int64(len(members))
	highest := r.highestFractionChance()
	if r.Random > 0 {
		highest = r.highestRandomChance(seed, size)
	}
	for member, i := range members {
		chosen[i] = r.picks(seed, int64(member), size, highest) != r.Invert
	}
}

// dateInName matches a date such as 2026-03-02 or 20260302, with an optional time such as T09, T0930 or T09:30:00Z.
var dateInName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\d{4}-\d\d-\d\d|\d{8})(?:T(\d\d(?::?\d\d){0,2})(Z?))?`)
})

// timeInName finds the last date in a path that is not part of a longer number.
func timeInName(path string, axis timestamp.Axis) (int64, bool) {
	isDigit := func(i int) bool { return i >= 0 && i < len(path) && '0' <= path[i] && path[i] <= '9' }
	for _, match := range slices.Backward(dateInName().FindAllStringSubmatchIndex(path, -1)) {
		dateStart, dateEnd := match[2], match[3]
		if isDigit(dateStart-1) || isDigit(dateEnd) {
			continue
		}
		if t, err := axis.ParseTime(path[match[0]:match[1]]); err == nil {
			return t, true
		}
	}
	return 0, false
}
