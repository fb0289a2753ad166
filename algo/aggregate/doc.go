// Package aggregate computes a row of aggregates for each window of each series.
//
// A command looks up Functions by name, pairs them with columns as Outputs, and gives the pipeline
// Resample.NewReducer. In each lane, rows then take these steps:
//
//  1. A windowing.Splitter cuts each run at the bounds of panes (resample.go).
//  2. Each accumulator adds a pane's rows to the state that it keeps for the series and for each of its columns.
//     Functions that need the same kind of state share an accumulator, as min and max do (accumulator.go).
//     Sums take four columns at a time (sidebyside.go).
//  3. When a window closes, the accumulators put their results in a windowRow, which is usually written at once.
//  4. A function that looks ahead, such as twmean, may not know its result until the series' next point. The result
//     is then owed, and the row waits in a queue (row.go).
//  5. Under --fill, a row also waits until its holes can be filled. A hole is a sequence of windows in which
//     a column has no value (fill.go, filler.go).
//
// To add a function, write a file that registers it. Most need only a summary: a struct of constant size that can add
// cells, merge with a later summary, and give a result (summary.go; count.go is the shortest example).
// A function that needs the points around a window implements follower, as increase.go and twmean.go do.
//
// No result may depend on how the rows were cut into runs, or on the processor. Some processors fuse a product
// and a sum into one instruction, which rounds differently. Wrapping the product in float64() forbids that.
//
// A reducer, with its accumulators and rows, belongs to the goroutine of its lane.
package aggregate
