// Package picture is the reducer of simplify -n. Of each column, it keeps a given number of points at most,
// and chooses those whose line looks most like the line through all points.
//
// A pixel column is one pixel's width of the chart. A stretch is one of Points/4 equal parts of the span of time.
// A line is judged in two ways:
//
//   - Its error is the greatest vertical distance of a candidate from it, as a share of the chart's height.
//   - Its loss counts wrong pixels: how far its top and bottom lie from those of the original, in each pixel column.
//
// The error alone would mislead, since a straight line through the middle of a dense signal has a small error.
//
// Each column takes these steps:
//
//  1. While the rows stream by, the column gathers candidates: the first and last point of each pixel column, and the
//     extremes of a limited number of narrow windows (candidates.go). Once the candidates have taken their share of the
//     budget, further rows go to row logs, and their candidates are gathered at the end (finish.go).
//  2. Some candidates are protected from removal: the column's ends, the extremes of each stretch, and the edges
//     of holes (protect.go).
//  3. The line through the protected points is split again and again at the farthest candidate. That shows how small
//     an error can be reached. The tolerance is a multiple of that error (tolerance.go).
//  4. Starting from all candidates, points are removed one by one. The next to go is the one that adds the least loss,
//     among those that leave the error within the tolerance (prune.go, drawing.go).
//  5. Each unprotected point that is left moves to a better candidate between its neighbours (shift.go).
//  6. The line that minmax would draw replaces the line so far, if it is better (rival.go).
//  7. Some points are exchanged for others where the line is worst (exchange.go), and step 5 is repeated.
//
// Pixels are counted in integers, and no product is fused into a sum, so every processor keeps the same points.
package picture
