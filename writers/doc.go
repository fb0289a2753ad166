// Package writers encodes results and puts them where they belong, whole or not at all.
//
// A run uses it in these steps:
//
//  1. Open checks the destination and claims it, before any input is read. The destination is a stream such as stdout,
//     a single file, or a folder of chunks.
//  2. Output.Choose settles the format and the compression, from the flags, the path and the input's format.
//  3. Output.Begin starts an Attempt with the schema of the rows. If the run has to start over it calls Begin again,
//     which drops what was written.
//  4. Workers turn rows into bytes, each with its own Attempt.NewEncoder. If the output is split, Attempt.AppendLabel
//     says which part each row belongs to. Here a part is not an input file, but the chunks of one key and period.
//  5. Attempt.Write takes the encoded rows in their final order. For a folder it cuts them into chunks.
//  6. Attempt.Commit publishes the result. Output.Abort cleans up, whether or not there was a commit.
//
// Each format has a package of its own, behind the interfaces of internal/encode.
// Package commit does the publishing, and internal/parts decides which old chunks of a folder stay.
package writers
