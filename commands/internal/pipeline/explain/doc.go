// Package explain writes the messages for duplicate times and for times that step back.
//
// Such rows most often belong to separate series, or lack part of their time. So a message first names the remedies
// that keep every row, and only then the flags that drop rows. An Explainer takes these steps:
//
//  1. It reads the input again, and finds the two rows of each case (pairs.go).
//  2. It gathers clues: which columns tell the two rows apart, and whether their values recur as a key's do (clues.go).
//  3. It turns the clues into remedies, such as --by or --input-tz (advice.go), or --on-duplicate merge (merge.go).
//  4. It words the message (violation.go).
//
// Before the input is sorted, SortCause also checks that the step back does not come from a forgotten --by (violation.go).
package explain
