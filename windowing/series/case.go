package series

import "tsthin/internal/table"

// Case is a row that something is wrong with, and the earlier row of its series that it is measured against.
type Case struct {
	Key             []byte
	Place, Other    table.Place
	Time, OtherTime int64
	// Bound is set for a gap that has a row at only one end. Both places are then those of that row.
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
