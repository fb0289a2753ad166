// Package layout turns the reducers' results into the rows of the output.
//
// A Layout says which columns the output has. In each lane, a Collector takes what the reducer keeps or
// computes, and packs it as a result: a record of the input, some cells, or both. Once the results are
// in order, the Writer has them encoded on all cores, and writes the encoded rows in turn.
//
// Under --select and --output-time, a list of sources maps the input's cells to those of the Rows layout (mapping.go).
//
// Rows that a reducer keeps at once are never packed. The writer encodes them straight from their batch,
// and column by column if both formats allow that.
package layout
