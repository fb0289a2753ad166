// Package exec runs a reading of the input on all cores.
//
// A Pass takes each batch through three steps:
//
//  1. The worker that filled the batch groups its rows into runs of one series, and gives each run a lane.
//  2. In input order, the batch is checked and queued for every lane.
//  3. Each lane numbers the series of its runs, stamps them, and visits them. Stamping works out the times
//     that depend on earlier rows: row numbers, times under --rate, missing years,
//     and folds (times in the hour that daylight saving repeats).
//
// A series always goes to the same lane, so a lane shares no state with the others. Lanes run on
// goroutines of their own, unless the worker can keep up by visiting the batch itself, while that is in its cache.
//
// Several lanes may meet faults at once. Once a fault is known, no more batches are queued. The lanes
// finish the batches up to and including the faulty one, and the fault that comes first in the input is reported.
//
// A Reduction is the visitor of the main pass. In each lane it takes the runs through the gate to a reducer,
// and tells the output how far the lane's results are final. A Census and a NeighbourSearch are the visitors of the
// passes that some reducers need before that.
package exec
