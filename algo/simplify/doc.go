// Package simplify keeps close to the fewest rows such that straight lines between them pass within a bound of every point.
//
// A cone is the slopes of all lines from one point that pass close enough to every later point so far. A later point
// can end a segment if its own slope is in the cone. Every decision about a cone is that of exact arithmetic.
//
// A beam follows a few anchors: rows from which the next segment might start. Each has a cone for each column, and a
// chain of rows that leads back to the last written one. A new row becomes an anchor too, at the end of the shortest
// chain that reaches it. A row is written once all chains pass through it, or the chains have grown too long.
//
// A kept row is a vertex of every column that has a point in it, and a further vertex can break the bound.
// So the columns that have met in a row form a group, which shares one beam.
//
// The reducer finds the rows that have to be kept whatever the bound, and ends the chains at them.
// Between those, a series of one column takes a shorter way to its beam (skim.go).
package simplify
