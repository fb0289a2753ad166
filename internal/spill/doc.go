// Package spill keeps buffered rows within a memory budget by moving them to temporary files.
//
// All buffers of a run share one Budget. Memory that cannot be spilled is reserved with Require, and the run
// fails if it does not fit. Two kinds of buffer take the rest of the budget, and go to disk when it runs out.
//
// A Sorter orders records by key. A record is any string of bytes here.
//
//  1. Each goroutine collects records in a Builder, which sorts them into a Segment.
//  2. Sorter.Add takes the segments. When memory is short, it merges the oldest into one segment on disk.
//  3. Sorter.Stretches or Drain cuts the sorted order into consecutive ranges, the Stretches.
//  4. Stretch.Read merges one range from all segments into a list of Records, on any goroutine.
//
// A RowLog keeps the rows of one series that a reducer may come back to. The logs of one lane share a Store.
//
//  1. A long run stays in its batch, which the store retains as a loan. A short run is packed into the log's tail.
//  2. When a loan ends or a tail is full, the rows are copied into columns that the store owns.
//  3. When memory is short, the copies and the tails go to the store's file.
//  4. The reducer reads rows back by their numbers, wherever they lie, and trims those that it no longer needs.
//
// Temporary files have no name, so they end with the process.
package spill
