// Package csv writes delimited text.
//
// New works out how much of the input's spelling can stay. If the columns and the delimiter are the input's, a row
// is a copy of its record. If only the delimiter is, each cell is copied with its quotes. Any other cell is spelled
// anew, and quoted only if it would not read back otherwise. encode.Lines puts the lines into files.
package csv
