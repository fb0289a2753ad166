// Package measure holds the reducers that write no rows, but measure them for check, plot and compare.
//
// Check (check.go) runs in any number of lanes:
//
//  1. Each lane sums up its columns (ranges.go), and audits the times of its series (audit.go).
//  2. After the last row, the lanes' findings are merged (finding.go). The result is the same for any number of lanes.
//
// Plot (plot.go) reduces each column of each series to an Envelope, which is four points for each pixel column (envelope.go).
//
// The compare command reads two inputs, an original and a reduced version of it:
//
//  1. Reduced holds all points of the reduced input (reduced.go).
//  2. Comparison streams the original (comparison.go). A gauge measures each point against the reduced line (gauge.go),
//     and both sides are drawn to count the pixels that differ (pixels.go).
//  3. The farthest point is found exactly (deviation.go, offset.go), so a Bound can be judged without rounding (bound.go).
//
// Plot, Reduced and Comparison need a single lane. All results belong to the caller once the reducers have finished.
package measure
