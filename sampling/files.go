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
	By, Key      []string
	Per          *windowing.Spec // nil for none
	Zone         *timestamp.Zone
	TimeFromName bool
}

// File is a candidate.
type File struct {
	Path       string
	Partitions []table.Partition
	Facts      *table.FileFacts // nil if it has not been looked at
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

// knows reports whether the file's path or facts tell if it has one value in a column.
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

// key returns the key of a series that has the file's values. It is false unless the file has one value in each column.
func (f *File) key(columns []string) ([]byte, bool) {
	texts := make([]table.Texts, len(columns))
	for i, column := range columns {
		value, inFolder := f.partition(column)
		if !inFolder {
			held := f.Facts.Values[column]
			if held == nil {
				return nil, false
			}
			value = *held
		}
		texts[i].Reset(0, nil)
		texts[i].Push([]byte(value), inFolder && value == "")
	}
	return table.AppendKey(nil, texts, 0), true
}

// Columns lists those whose values the rule needs.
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

// timeOf returns the time that decides a file's window, and its axis. It is false if the file has none.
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

// window returns the name of the file's window, and false if the file has no time. grids holds those that were made so far.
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

// Choose takes files in byte order of their paths, all of which the rule knows.
// It reports which stay, and counts those that it had to skip.
func (r Rule) Choose(files []File) (chosen []bool, skipped int64, err error) {
	type groupName struct{ key, window string }
	groups := map[groupName][]int{}
	grids := map[timestamp.Axis]windowing.Grid{}
	chosen = make([]bool, len(files))
	for i := range files {
		window, timed, err := r.window(&files[i], grids)
		if err != nil {
			return nil, 0, err
		}
		key, keyed := files[i].key(r.By)
		decider, decided := files[i].key(r.Key)
		name := groupName{key: string(key), window: window}
		switch {
		case !timed || !keyed || !decided:
			skipped++
		case r.ByKey:
			chosen[i] = (r.keyChance(decider) <= r.highestChance()) != r.Invert
		default:
			groups[name] = append(groups[name], i)
		}
	}
	for name, members := range groups {
		seed := r.groupSeed([]byte(name.key), name.window)
		highest := r.highestChance()
		if r.Random > 0 {
			highest = r.cutoff(seed, int64(len(members)))
		}
		for number, i := range members {
			chosen[i] = r.picks(seed, int64(number), int64(len(members)), highest) != r.Invert
		}
	}
	return chosen, skipped, nil
}

var dateInName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\d{4}-\d\d-\d\d|\d{8})(?:T(\d\d(?::?\d\d){0,2})(Z?))?`)
})

// timeInName finds the last date in a path that is not part of a longer number.
func timeInName(path string, axis timestamp.Axis) (int64, bool) {
	isDigit := func(at int) bool { return at >= 0 && at < len(path) && '0' <= path[at] && path[at] <= '9' }
	for _, match := range slices.Backward(dateInName().FindAllStringSubmatchIndex(path, -1)) {
		if isDigit(match[0]-1) || isDigit(match[3]) {
			continue
		}
		if t, err := axis.Point(path[match[0]:match[1]]); err == nil {
			return t, true
		}
	}
	return 0, false
}
