// Package exec makes a reading of the input on all cores.
//
// A Pass takes each batch through three steps:
//
//  1. The worker that filled the batch groups its rows into runs of one series, and gives each run a lane.
//  2. In input order, a dispatcher sends the batch to every lane.
//  3. Each lane numbers the series of its runs, stamps the runs, and gives them to the pass's Visitor.
//     Stamping works out the times that depend on earlier rows: row numbers, times under --rate, missing years,
//     and folds (times in the hour that daylight saving repeats).
//
// A series always goes to the same lane, so a lane shares no state with the others.
//
// Several lanes may meet faults at once. Once a fault is known, no more batches are sent. The lanes
// finish the batches up to and including the faulty one, and the fault that comes first in the input is reported.
//
// In the main pass, a Reduction takes each lane's runs through a series.Gate, which checks their order and
// settles duplicates, to a reducer. It then takes the reducers' results to the writer.
// Some reducers need a pass before the main one, which fills a Census (each series' counts, and the span of the times)
// or a NeighbourSearch (each series' nearest points beyond --from and --to).
package exec
