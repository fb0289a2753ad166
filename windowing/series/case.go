package series

import "tsthin/internal/table"

// Case is a row that something is wrong with, and the earlier row of its series that it is measured against.
// For a gap that starts at --from or ends at --to, both places are those of its one row.
type Case struct {
	Key             []byte
	Place, Other    table.Place
	Time, OtherTime int64
}
