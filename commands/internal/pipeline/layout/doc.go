// Package layout turns the reducers' results into the rows of the output.
//
// A Layout says which columns the output has (layout.go). Results then take these steps:
//
//  1. In each lane, a Collector takes what the reducer keeps or computes (collector.go). The points that a reducer
//     picks reach the Collector through a table.Selection, of which there is one for each Kind (selection.go).
//  2. The Collector packs each result into bytes: a record of the input, some cells, or both (result.go).
//  3. The caller puts the results in order, and hands them to the Writer (writer.go).
//  4. The Writer has encoders turn them into the output's format on all cores (encoder.go), and writes the rows in order.
//
// Rows that a reducer keeps at once are never packed. They are encoded straight from their batch,
// and column by column if both formats allow that.
//
// Under --select, --output-time and --rate, the columns of the Rows layout differ from those of the input.
// A list of sources then says where each column comes from (mapping.go).
package layout
