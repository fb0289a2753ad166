// Package algo holds the contract between the pipeline and the algorithms, and the smaller algorithms.
//
// An algorithm is a value that holds its settings and has a NewReducer method. The pipeline calls that
// once for each lane, and then feeds the Reducer batches of rows, cut into runs of one series. The reducer
// keeps its state in arrays by series number, and gives the lane's Output or Selection the rows
// to keep, or new ones. It knows no format and touches no file.
//
// The contract is in reducer.go. The algorithms in this package are M4, Dedupe, Gaps and KeepAll.
// Forcing adds the rows of --keep and --keep-changes to the results of another algorithm.
// The larger algorithms have packages of their own: lttb, simplify, picture, aggregate and measure.
package algo
