package table

import (
	"time"

	"tsthin/internal/timestamp"
)

// FileFacts is what is known of one file: enough for a job to choose it or leave it out without opening it.
type FileFacts struct {
	Columns []Column // only Name, Kind and Reading are set
	Rows    int64
	BadRows int64
	Times   *TimeSpan // nil if it has no time
	// Values has an entry for each column that was asked about: the value that all rows share, or nil if there is none.
	Values map[string]*string
}

// TimeSpan is a file's least and greatest time, in ticks of an axis with these properties.
type TimeSpan struct {
	Column   string `json:"column"`
	Least    int64  `json:"least"`
	Greatest int64  `json:"greatest"`
	Numeric  bool   `json:"numeric,omitzero"`
	Scale    int    `json:"scale,omitzero"`
	UnitNs   int64  `json:"unit_ns,omitzero"`
}

// Axis returns the axis that the span's ticks lie on.
func (s *TimeSpan) Axis(zone *timestamp.Zone) timestamp.Axis {
	return timestamp.Axis{Numeric: s.Numeric, Scale: s.Scale, Unit: time.Duration(s.UnitNs), Zone: zone}
}
