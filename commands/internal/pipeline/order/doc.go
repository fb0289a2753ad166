// Package order puts rows in order, on both sides of the reducers.
//
// Before them, when some series steps back, the input has to come in time order. Sorted holds all its rows
// in that order. LateRows holds only those that are out of place, and slips them in as the input is read again.
// SiftedRows holds only those that the reducer may need.
//
// After them, results have to come in the order of their positions in the input, whichever lane made them.
// Each lane adds its results to a Merger through a Feeder, and now and then gives it a watermark:
// the earliest position at which it may yet have a result. The merger releases what lies below every
// watermark. A live run has a LiveQueue instead, in which no series waits for another.
package order
