package parquetmeta

import (
	"fmt"
	"slices"

	"tsthin/internal/fault"
)

// distinct lists values in the order of their first appearance.
type distinct struct {
	values  []string
	numbers map[string]int
	bytes   int
}

// add returns the value's place in the list.
func (d *distinct) add(value string) int {
	number, known := d.numbers[value]
	if known {
		return number
	}
	if d.numbers == nil {
		d.numbers = map[string]int{}
	}
	d.numbers[value] = len(d.values)
	d.values = append(d.values, value)
	d.bytes += len(value)
	return len(d.values) - 1
}

// ranking merges the orders that several files give to their categories.
type ranking struct {
	categories distinct
	before     [][]step // by category: the steps that lead to it
}

// step says that a file has one category directly before another.
type step struct {
	earlier, later int
	file           string
}

func (r *ranking) add(file string, order []string) {
	previous := -1
	for _, value := range order {
		category := r.categories.add(value)
		if category == len(r.before) {
			r.before = append(r.before, nil)
		}
		isKnown := slices.ContainsFunc(r.before[category], func(s step) bool { return s.earlier == previous })
		if previous >= 0 && !isKnown {
			r.before[category] = append(r.before[category], step{earlier: previous, later: category, file: file})
		}
		previous = category
	}
}

// sorted returns the categories in an order that agrees with every file, by a depth-first topological sort.
// Where the files leave a choice, the category that appeared first comes first.
func (r *ranking) sorted() (distinct, error) {
	var order distinct
	placed := make([]bool, len(r.before))
	onPath := make([]bool, len(r.before))
	for category := range r.before {
		// The path is the search's stack. It leads from the category back through predecessors that are not placed yet.
		path := []step{{earlier: category}}
		for len(path) > 0 {
			last := path[len(path)-1].earlier
			onPath[last] = true
			next := slices.IndexFunc(r.before[last], func(s step) bool { return !placed[s.earlier] })
			if next < 0 {
				order.add(r.categories.values[last])
				placed[last] = true
				path = path[:len(path)-1]
				continue
			}
			back := r.before[last][next]
			path = append(path, back)
			if onPath[back.earlier] {
				start := slices.IndexFunc(path, func(s step) bool { return s.earlier == back.earlier })
				return order, r.explain(path[start+1:])
			}
		}
	}
	return order, nil
}

// explain returns the error for steps that form a cycle. It names two files, since one file's order cannot contradict itself.
func (r *ranking) explain(cycle []step) error {
	one := cycle[0]
	other := cycle[max(0, slices.IndexFunc(cycle, func(s step) bool { return s.file != one.file }))]
	spell := func(s step) string {
		earlier, later := r.categories.values[s.earlier], r.categories.values[s.later]
		return fmt.Sprintf("%s before %s in %s", fault.Quote(earlier), fault.Quote(later), s.file)
	}
	return fmt.Errorf("has categories in conflicting orders: %s, but %s", spell(one), spell(other))
}
