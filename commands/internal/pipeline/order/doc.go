// Package order puts rows in order, both before and after the reducers.
//
// Before the reducers, the input has to be sorted by time if some series steps back. There are three ways:
//
//   - Sorted stores all rows. Add packs each batch into a segment of a spill.Sorter, and Scan unpacks the sorted
//     stretches into batches again.
//   - LateRows stores only the late rows in a Sorted, and merges them in while the input is read a second time.
//   - SiftedRows stores only the rows that the reducer may need in a Sorted.
//
// After the reducers, results have to come in the order of their positions in the input, whichever lane made them.
// Each lane adds its results to a Merger through a Feeder, and now and then gives the merger a watermark:
// the earliest position at which the lane may yet have a result. The merger releases the results below all
// watermarks. A live run has a LiveQueue instead, in which no series waits for another.
package order
