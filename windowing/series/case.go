package series

import "tsthin/internal/table"

// Case is a finding about a series, such as a gap or a duplicate. It names two rows: Place and Time are those of the row
// at fault, and Other and OtherTime are those of the earlier row with which it was compared.
type Case struct {
	Key             []byte
	Place, Other    table.Place
	Time, OtherTime int64
	// Bound is set for a gap that starts at --from or ends at --to. Such a gap has only one row, and both places are that row's.
	Bound Bound
}

// Bound is the end of the time range at which a gap starts or ends.
type Bound uint8

// The bounds.
const (
	NoBound   Bound = iota
	FromBound       // OtherTime is --from
	ToBound         // Time is --to
)

// RowTime returns the time of the row at Place.
func (c Case) RowTime() int64 {
	if c.Bound == ToBound {
		return c.OtherTime
	}
	return c.Time
}
