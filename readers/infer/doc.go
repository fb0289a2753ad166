// Package infer works out what the columns of a table hold and how their cells are to be read.
//
// The package opens no file. It sees cells through a Sample, and mostly looks only at the probe: the first ProbeRows rows.
// Infer takes these steps:
//
//  1. It counts what the probe's cells of each column look like (profile.go), and gives the column a kind (kinds.go).
//     Numbers with a unit, such as 41.5 W, also make a column numeric (amounts.go).
//  2. It gives each file its decimal marks (marks.go).
//  3. It finds the time column, unless the flags name it (findtime.go). A time may span several columns (joined.go).
//  4. It settles the time axis, for date-times (axis.go) or for numbers (ticks.go, elapsed.go).
//     If other flags might read the times better, it words advice for the messages (timeadvice.go, formatadvice.go).
//  5. It notes what the probe leaves open: whether a row of units may be data (units.go), which columns are
//     empty so far (kinds.go), and which columns of words may yet prove to hold numbers (words.go).
//
// The result is a Schema, which never changes. If a later row does not fit the schema, the reader raises a
// table.DoubtError. A method of Learned then settles the doubt, if need be by reading past the probe (learned.go),
// and the reader calls Infer again.
package infer
