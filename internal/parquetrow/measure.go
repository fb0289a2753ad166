package parquetrow

import "time"

// Measure is what a leaf's integers count. Parquet has no type for it, so it comes from the file's Arrow schema.
// It is zero for plain numbers and for all other leaves.
type Measure struct {
	Duration time.Duration // the unit of an Arrow duration
	Period   string        // the frequency of a pandas period, as pandas stores it
}

var unitNames = map[time.Duration]string{
	time.Second:      "seconds",
	time.Millisecond: "milliseconds",
	time.Microsecond: "microseconds",
	time.Nanosecond:  "nanoseconds",
}

// String spells the measure for a message.
func (m Measure) String() string {
	switch {
	case m.Duration != 0:
		return "durations in " + unitNames[m.Duration]
	case m.Period != "":
		return "pandas periods of " + m.Period
	}
	return "values with no unit"
}
