package table

import (
	"fmt"
	"slices"
	"strings"

	"tsthin/internal/fault"
)

// ListEntry is one entry in a list of columns: a name, or a pattern in which * stands for any text.
type ListEntry struct {
	Text      string
	Columns   []int // in the table's order; never empty
	IsPattern bool
}

// List resolves each entry in the arguments of a flag that lists columns. Text that is a column's name is always taken as
// that name, even if it has a * or a comma in it.
func (s *Schema) List(flag string, arguments []string) ([]ListEntry, error) {
	var list []ListEntry
	for _, argument := range arguments {
		for _, text := range s.entries(argument) {
			entry, err := s.resolve(flag, text)
			if err != nil {
				return nil, err
			}
			list = append(list, entry)
		}
	}
	return list, nil
}

// entries splits an argument at its commas. It leaves the argument whole if that is a column's name, or if it matches as one
// pattern while some of its pieces match nothing.
func (s *Schema) entries(argument string) []string {
	if s.Index(argument) >= 0 {
		return []string{argument}
	}
	parts := strings.Split(argument, ",")
	fitsNothing := func(text string) bool { return s.Index(text) < 0 && len(s.matching(text)) == 0 }
	if slices.ContainsFunc(parts, fitsNothing) && len(s.matching(argument)) > 0 {
		return []string{argument}
	}
	return parts
}

func (s *Schema) resolve(flag, text string) (ListEntry, error) {
	if column := s.Index(text); column >= 0 {
		return ListEntry{Text: text, Columns: []int{column}}, nil
	}
	if columns := s.matching(text); len(columns) > 0 {
		return ListEntry{Text: text, Columns: columns, IsPattern: true}, nil
	}
	problem := "no column"
	if isPattern(text) {
		problem = "no column matches"
	}
	names := fault.List(s.Names(s.All()))
	return ListEntry{}, UnknownColumn(fmt.Sprintf("%s: %s %s; the columns are %s", flag, problem, fault.Quote(text), names))
}

// matching returns the columns that a pattern matches exactly, or else ignoring case and outer spaces.
func (s *Schema) matching(pattern string) []int {
	if !isPattern(pattern) {
		return nil
	}
	var exact, loose []int
	for i := range s.Columns {
		switch name := s.Columns[i].Name; {
		case matches(pattern, name):
			exact = append(exact, i)
		case matches(foldName(pattern), foldName(name)):
			loose = append(loose, i)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return loose
}

// Find resolves the arguments of a flag that lists columns, dropping repeats.
func (s *Schema) Find(flag string, arguments []string) ([]int, error) {
	list, err := s.List(flag, arguments)
	return s.union(list), err
}

// FindValues is like Find, but its patterns never match the time or the keys.
func (s *Schema) FindValues(flag string, arguments []string, keys []int) ([]int, error) {
	list, err := s.List(flag, arguments)
	isTaken := func(column int) bool { return slices.Contains(s.TimeColumns, column) || slices.Contains(keys, column) }
	for i := range list {
		entry := &list[i]
		if entry.IsPattern {
			entry.Columns = slices.DeleteFunc(entry.Columns, isTaken)
		}
		if len(entry.Columns) == 0 {
			return nil, UnknownColumn(fmt.Sprintf("%s: %s matches no column but the time and the keys", flag, fault.Quote(entry.Text)))
		}
	}
	return s.union(list), err
}

func (s *Schema) union(list []ListEntry) []int {
	var columns []int
	isListed := make([]bool, len(s.Columns))
	for _, entry := range list {
		for _, column := range entry.Columns {
			if !isListed[column] {
				isListed[column] = true
				columns = append(columns, column)
			}
		}
	}
	return columns
}

// HasPattern reports whether the arguments of a flag that lists columns may hold a pattern.
func HasPattern(arguments []string) bool { return slices.ContainsFunc(arguments, isPattern) }

// MayList reports whether the arguments of a flag that lists columns may mean one with this name.
// It is for when there is no schema that has the column.
func MayList(arguments []string, name string) bool {
	return hasEntry(arguments, func(entry string) bool { return matches(foldName(entry), foldName(name)) })
}

// Lists is like MayList, but a name has to be exact. Only a pattern ignores case.
func Lists(arguments []string, name string) bool {
	return hasEntry(arguments, func(entry string) bool {
		return entry == name || isPattern(entry) && matches(foldName(entry), foldName(name))
	})
}

func hasEntry(arguments []string, fits func(entry string) bool) bool {
	return slices.ContainsFunc(arguments, func(argument string) bool {
		return fits(argument) || slices.ContainsFunc(strings.Split(argument, ","), fits)
	})
}

func isPattern(text string) bool { return strings.Contains(text, "*") }

func foldName(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// matches reports whether a name fits a pattern in which only * is special.
// path.Match would not do, since names such as "flow [l/s]" have brackets.
func matches(pattern, name string) bool {
	parts := strings.Split(pattern, "*")
	if len(parts) == 1 {
		return pattern == name
	}
	rest, found := strings.CutPrefix(name, parts[0])
	for _, part := range parts[1 : len(parts)-1] {
		if found {
			_, rest, found = strings.Cut(rest, part)
		}
	}
	return found && strings.HasSuffix(rest, parts[len(parts)-1])
}
