// Package picture keeps the points of a column that draw most nearly its picture, up to some number of them.
//
//  1. While the rows stream by, each column gathers candidates: the first and last point of each pixel column, and the
//     extremes of windows that are as narrow as a fixed number of them allows (candidates.go). Past their share of the
//     budget, the rows go to row logs instead, and are gathered from at the end (finish.go).
//  2. Some candidates are protected: the column's ends, the extremes of equal stretches of time, and the edges
//     of holes (protect.go).
//  3. Splitting the line through those at its farthest candidates shows what error can be reached. A multiple of
//     that is the tolerance (tolerance.go).
//  4. Candidates are removed one by one. The next to go is the one whose loss changes the fewest pixels, of those
//     that leave an error within the tolerance (prune.go, drawing.go).
//  5. Each unprotected point that is left moves to a better candidate between its neighbours (shift.go).
//  6. The line of minmax takes the place of that one, if it is truer (rival.go).
//  7. Some points are exchanged for others where the line is worst (exchange.go), and all are shifted once more.
//
// The least error alone would mislead, since a straight line through the middle of a dense signal errs little.
//
// Pixels are counted in integers, and no product is fused into a sum, so every processor keeps the same points.
package picture
