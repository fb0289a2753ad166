// Package timestamp reads and writes date-times, durations and the time axis of a table.
//
// A cell becomes an instant in these steps:
//
//  1. While a file is probed, [OrderShownBy], [ShortYears] and [IsPacked] help the reader to settle the column's [Spelling].
//  2. [Spelling.Parse] turns the text into a [Reading]: what the writer's clock showed, and its offset if it gave one.
//     A strftime [Format] is tried first. If it has no year, a [Calendar] completes the reading.
//  3. [Clock.Place] turns the reading into nanoseconds since 1970, by its offset or by a [Zone].
//
// [Clock.Instant] does steps 2 and 3, and keeps a template of the cell: its bytes, and where the digits of its time of day
// stand. [Clock.Recall] and [Clock.RecallRun] then read the cells that differ only in those digits without parsing them,
// and decline the rest. Some cells can have no template, as their digits have no fixed places (9:5:7) or they are spans
// (09:00 - 10:00). Those are read by the slower [Clock.RecallLoosely].
//
// A time whose parts have a column each becomes a reading through [ParseParts].
//
// A table holds its times as int64 ticks. Its [Axis] says what a tick is, converts the times and the
// durations of flags to ticks, and writes ticks as text.
//
// Nothing here keeps a slice that it is given. A Clock and a ShortYears belong to one goroutine.
// The other types do not change once made, and may be used concurrently.
package timestamp
