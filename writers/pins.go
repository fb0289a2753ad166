package writers

import (
	"fmt"
	"strings"

	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/writers/parquet"
)

// pinnedTypes reads the arguments of --type, and returns the Parquet type of each column that they name.
func pinnedTypes(schema *table.Schema, arguments []string) (map[int]parquet.Type, error) {
	pinned := map[int]parquet.Type{}
	if len(schema.Columns) == 0 {
		return pinned, nil // An input of zero bytes has no column that could be named.
	}
	for _, argument := range arguments {
		list := argument
		for list != "" {
			names, typeName, rest := cutPin(list)
			if typeName == "" {
				return nil, fault.Usage(fmt.Sprintf(
					"--type %s must be COL=int, COL=float, COL=bool or COL=string", fault.Quote(argument)))
			}
			columns, err := schema.Find("--type", []string{names})
			if err != nil {
				return nil, err
			}
			for _, column := range columns {
				pinned[column] = parquet.TypeNames[typeName]
			}
			list = rest
		}
	}
	return pinned, nil
}

// cutPin takes the first NAME=TYPE off a list of them. Names may hold commas and equals signs.
// All results are empty if the list names no type.
func cutPin(list string) (names, typeName, rest string) {
	for at := range list {
		if list[at] != '=' {
			continue
		}
		word, after, _ := strings.Cut(list[at+1:], ",")
		if _, isType := parquet.TypeNames[word]; isType {
			return list[:at], word, after
		}
	}
	return "", "", ""
}
