package writers

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/writers/parquet"
)

// pinnedTypes reads the arguments of --type, and returns the Parquet type of each column that they list.
// A name wins over a pattern, and otherwise the later entry wins.
func pinnedTypes(schema *table.Schema, arguments []string) (map[int]parquet.Type, error) {
	pinned := map[int]parquet.Type{}
	if len(schema.Columns) == 0 {
		return pinned, nil // An input of zero bytes has no column that could be named.
	}
	byName := map[int]parquet.Type{}
	for _, argument := range arguments {
		list := argument
		for list != "" {
			names, typeName, rest := cutPin(list)
			if typeName == "" {
				return nil, fault.Usage(fmt.Sprintf(
					"--type %s must be COL=int, COL=float, COL=bool or COL=string", fault.Quote(argument)))
			}
			entries, err := schema.List("--type", []string{names})
			if err != nil {
				return nil, err
			}
			for _, entry := range entries {
				pins := byName
				if entry.IsPattern {
					pins = pinned
				}
				for _, column := range suitedTo(typeName, schema, entry.Columns) {
					pins[column] = parquet.TypeNames[typeName]
				}
			}
			list = rest
		}
	}
	maps.Copy(pinned, byName)
	return pinned, nil
}

// NamedAsStrings returns the names that the arguments of --type give the type string.
func NamedAsStrings(arguments []string) []string {
	var named []string
	for _, list := range arguments {
		for list != "" {
			names, typeName, rest := cutPin(list)
			if typeName == "string" {
				named = append(named, names)
				named = append(named, strings.Split(names, ",")...)
			}
			list = rest
		}
	}
	return named
}

// suitedTo returns those of the columns that suit a type, so that *=float leaves date-times and words alone.
// If no column suits the type, it returns them all, and their cells have to fit the type.
func suitedTo(typeName string, schema *table.Schema, columns []int) []int {
	suited := slices.DeleteFunc(slices.Clone(columns), func(column int) bool {
		switch c := &schema.Columns[column]; typeName {
		case "string":
			return false
		case "bool":
			return c.Kind != table.BoolColumn
		default:
			return !c.ReadsAsNumbers()
		}
	})
	if len(suited) == 0 {
		return columns
	}
	return suited
}

// cutPin takes the first NAMES=TYPE off a list: "a,b=int,c=bool" gives "a,b", "int" and "c=bool".
// Names may hold commas and equals signs. All results are empty if the list names no type.
func cutPin(list string) (names, typeName, rest string) {
	for i := range list {
		if list[i] != '=' {
			continue
		}
		word, after, _ := strings.Cut(list[i+1:], ",")
		if _, isType := parquet.TypeNames[word]; isType {
			return list[:i], word, after
		}
	}
	return "", "", ""
}
