// Package aggregate computes a row of aggregates for each window of each series.
//
// A command looks up Functions by name, pairs them with columns as Outputs, and gives the pipeline
// Resample.NewReducer. In each lane, rows then take these steps:
//
//  1. A windowing.Splitter cuts each run into stretches that lie in the same windows (resample.go).
//  2. Each accumulator adds the stretch to the state that it keeps for the series and for each of its columns.
//     Functions with the same kind of state share it, as min and max do (accumulator.go).
//     Sums take four columns at a time (sidebyside.go).
//  3. When a window closes, the accumulators put their results in a windowRow, which is usually written at once.
//  4. A function that looks ahead, such as twmean, may owe its result until the series' next point. The row then
//     waits in a queue (row.go). Under --fill it also waits until its holes can be filled (fill.go, filler.go).
//
// To add a function, write a file that registers it. Most need only a summary: a struct of constant size that can add
// cells, merge with a later one, and give a result (summary.go; count.go is the shortest example).
// One that needs the points around a window implements follower, as increase.go and twmean.go do.
//
// No result may depend on how the rows were cut into runs, or on the processor.
// So products are wrapped in float64(), which keeps them from being fused with a sum and rounded otherwise.
//
// A reducer, and all state that hangs from it, belongs to the goroutine of its lane.
package aggregate
