package ndjson

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Web services lay out a table within one JSON object in a few common ways. This file recognises them,
// and builds for each the jq command that turns the table into rows. The commands appear only in messages.

// wrappedTable is a part of a document that may be the table.
type wrappedTable struct {
	path    string // as jq spells it
	size    int64  // in bytes, as far as the head shows it
	layout  string // completes "a JSON object that"; empty for an array that is no table
	command string // the jq command that extracts the rows
	isSure  bool   // the rows have times or hold only numbers, so they are not just a list within a single row
}

// tablesIn finds the tables in an object, whose jq path is given.
func tablesIn(object *outline, path string) []wrappedTable {
	if table, found := tableOfMembers(object, path); found {
		return []wrappedTable{table}
	}
	var tables []wrappedTable
	for _, member := range object.items {
		switch {
		case member.kind == '{':
			tables = append(tables, tablesIn(member, path+member.step)...)
		case member.isArrayOf('{'):
			tables = append(tables, tablesOfObjects(member, path)...)
		case member.isArrayOf('[') && member.first().hasTime():
			tables = append(tables, tableOfArrays(object, member, path))
		case member.kind == '[':
			tables = append(tables, wrappedTable{size: member.size})
		}
	}
	return tables
}

func sureTablesIn(object *outline, path string) []wrappedTable {
	return slices.DeleteFunc(tablesIn(object, path), func(table wrappedTable) bool { return !table.isSure })
}

// seriesAdvice returns advice for an array whose objects are series, each with a table of its own. Otherwise it returns "".
func seriesAdvice(head []byte) string {
	_, elements, _ := bytes.Cut(head, []byte("["))
	first, _ := readOutline(jsontext.NewDecoder(bytes.NewReader(elements), lenient...)) // The scan reports any damage.
	tables := sureTablesIn(first, ".[]")
	if len(tables) == 0 {
		return ""
	}
	return "if each object is a series, pipe the input through " + tables[0].command + " to read that"
}

// tableOfMembers recognises an object whose members are the columns, as in {"t":[…],"v":[…]},
// or are the rows, as in {"2026-01-01":{…},"2026-01-02":{…}}.
func tableOfMembers(object *outline, path string) (wrappedTable, bool) {
	table := wrappedTable{path: path, size: object.size, layout: "holds its table column by column", isSure: true}
	times := timeColumnOf(object)
	var filter string
	switch {
	case object.isKeyedByTime() && object.first().kind == '{':
		table.layout = "has its times as keys"
		filter = "to_entries[] | {time: .key} + .value"
		if object.first().holdsOnlyQuotedNumbers() {
			// In jq 1.6, map_values would lose the members that do convert.
			filter = "to_entries[] | {time: .key} + (.value | with_entries({key, value: (.value | tonumber? // .)}))"
		}
	case times == nil:
		return table, false
	case times.kind == '[':
		filter = fmt.Sprintf(`range(%s | length) as $i | map_values(if type == "array" then .[$i] else scalars end)`, times.step)
	case times.isKeyedByTime():
		filter = fmt.Sprintf("(%s | keys_unsorted[]) as $i | {time: ($i | tonumber? // $i)} + map_values(objects[$i])", times.step)
	default:
		filter = fmt.Sprintf("(%s | keys_unsorted[]) as $i | map_values(objects[$i])", times.step)
	}
	table.command = jqCommand("-c", path, filter)
	return table, true
}

// timeColumnOf returns the member that holds the times, if the object's members are the columns of a table. Otherwise it
// returns nil. A column is an array or, as pandas writes it, an object whose keys are the index.
func timeColumnOf(object *outline) *outline {
	for _, member := range object.items {
		isAsLong := func(other *outline) bool {
			return other != member && other.kind == member.kind && other.length == member.length
		}
		isColumn := member.kind == '[' && member.length > 1 || member.first().step == `."0"`
		holdsTimes := isColumn && member.first().isTime(member.step)
		if holdsTimes && (object.isTruncated || slices.ContainsFunc(object.items, isAsLong)) {
			return member
		}
		if member.isKeyedByTime() && member.first().kind != '{' {
			return member
		}
	}
	return nil
}

// tablesOfObjects describes an array of objects. The objects are the rows, unless they are series that hold tables of their own.
func tablesOfObjects(array *outline, parentPath string) []wrappedTable {
	path := parentPath + array.step
	row := array.first()
	hasTimes := row.hasTime()
	if !hasTimes {
		if inner := sureTablesIn(row, path+"[]"); len(inner) > 0 {
			return inner
		}
	}
	hasLabel := slices.ContainsFunc(row.items, func(member *outline) bool { return member.kind != '0' })
	areReadings := array.length > 1 && !hasLabel && !isInSeries(parentPath)
	table := wrappedTable{path: path, size: array.size, layout: "wraps an array", isSure: hasTimes || areReadings}
	table.command = jqCommand("-c", "", path+"[]")
	if isInSeries(parentPath) {
		table.command = jqCommand("-c", parentPath, fmt.Sprintf("del(%s) + %[1]s[]", array.step))
	}
	return []wrappedTable{table}
}

// tableOfArrays describes a table whose rows are arrays, as in {"columns":["t","v"],"data":[[…],[…]]}. Its command makes CSV.
// The header is a member of parent that lists as many strings as a row has cells, if there is such a member.
func tableOfArrays(parent, array *outline, parentPath string) wrappedTable {
	var seriesName, seriesCell string
	if isInSeries(parentPath) {
		seriesName = ` + ["series"]`
		seriesCell = fmt.Sprintf(" + [del(%s) | tojson]", array.step)
	}
	filter := array.step + "[]" + seriesCell + " | @csv"
	isHeader := func(member *outline) bool { return member.isArrayOf('"') && member.length == array.first().length }
	if header := slices.IndexFunc(parent.items, isHeader); header >= 0 {
		filter = parent.items[header].step + seriesName + ", " + filter
	}
	return wrappedTable{
		path:    parentPath + array.step,
		size:    array.size,
		layout:  "wraps an array",
		command: jqCommand("-r", parentPath, filter),
		isSure:  array.first().first().isTime("") || isInSeries(parentPath),
	}
}

// isInSeries reports whether a path leads through an array. The value at such a path belongs to one of several series.
func isInSeries(path string) bool { return strings.Contains(path, "[]") }

func jqCommand(flag, path, filter string) string {
	if path != "" {
		filter = path + " | " + filter
	}
	return fmt.Sprintf("jq %s '%s'", flag, filter)
}
