// Package infer works out what the columns of a table hold and how their cells are to be read.
//
// It opens no file. It sees cells through a Sample, and mostly only the probe, which is the first ProbeRows rows.
// Infer takes these steps:
//
//  1. It counts what the probe's cells of each column look like (profile.go), and gives the column a kind (kinds.go).
//  2. It gives each file its decimal marks (marks.go).
//  3. It finds the time column, unless the flags name it (findtime.go). A time may also lie in several (joined.go).
//  4. It settles the time axis, for date-times (axis.go) or for numbers (ticks.go).
//     If other flags might read the times better, it notes those for the messages (timeadvice.go).
//  5. It notes what the probe leaves open: whether a row of units may be data (units.go), which columns are
//     empty so far (kinds.go), and which columns of words may yet prove to hold numbers (words.go).
//
// The result is a Schema, which never changes. A later row may not fit it. The reader then raises a
// table.DoubtError, a method of Learned reads as far as it takes to know better (learned.go), and Infer is called again.
package infer
