// Package spill keeps buffered rows within a memory budget by moving them to temporary files.
//
// All buffers of a run share one Budget. What cannot be spilled is reserved with Require, and the run
// fails if that does not fit. Two kinds of buffer take the rest and go to disk when it runs out:
//
//   - A Sorter orders records by key. Goroutines sort their own records into Segments with a Builder, and
//     add those. The sorter gives the records back as Stretches, which can be read on any goroutine.
//   - A RowLog keeps the rows that a reducer may come back to. The logs of one lane share a Store.
//     It lends them batches, and chains what they spill within its file.
//
// Temporary files have no name, so they end with the process.
package spill
