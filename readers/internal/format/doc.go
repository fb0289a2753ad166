// Package format is the interface between the reading engine and the package of each file format.
//
// The engine takes these steps:
//
//  1. It gets a File from the format's own package. The File's Schema names the columns.
//  2. File.Open starts a pass, and returns a Cursor. A Request says what the pass needs.
//  3. Workers take turns at Cursor.Next, which only claims a Block.
//  4. Each worker loads its Block and converts the columns that are wanted, in parallel with the others.
//     The column methods are quick, and may decline a cell, which is then called a miss. Block.Cell reads the misses.
//  5. Block.AppendRecord copies a row that is kept, as the input stores it. A Splitter takes it apart later.
package format
