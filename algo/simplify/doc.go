// Package simplify is the reducer of simplify --max-error. It keeps close to the fewest rows such that straight lines
// between them pass within a bound of every point. A segment is the line between two consecutive kept points of a column.
//
// In this package, only a finite cell counts as a point. These are the other terms:
//
//   - A cone starts at a point, its apex. It is the slopes of all lines from the apex that pass within the bound of
//     every later point so far. A segment from the apex can end at a new point if the slope to that point is in the cone.
//     Every decision about a cone is the one that exact arithmetic would make (cones.go, exact.go).
//   - An anchor is a row from which the next segment might start. It has a cone for each column.
//     An anchor reaches a row if a segment can go from the anchor to that row in each column that has a point there.
//   - An anchor's chain is the rows that would be kept on the way to the anchor, since the last written row (chains.go).
//   - A beam is the few anchors that are still being followed, as in a beam search (beam.go).
//   - A group is the columns that share a beam. A kept row is a vertex of every column that has a point in it, and an
//     extra vertex can break a column's bound. So columns that have points in the same row must choose together (group.go).
//
// Each row takes these steps:
//
//  1. The reducer reads its cells, and finds out whether it is forced: kept whatever the bound (row.go).
//  2. Its points narrow the cones of the beam's anchors. An anchor with an empty cone is given up.
//  3. The row becomes an anchor too, at the end of the shortest chain that reaches it.
//  4. The row is written once all chains pass through it. If a chain grows too long before that, its first half is
//     written, and the chains that disagree are given up. A forced row ends its chain, which is then written whole.
//
// Most rows of a series with one column take a fast path through these steps (plain.go).
package simplify
