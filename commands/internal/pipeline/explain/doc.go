// Package explain words the faults of order: duplicate times, and steps back.
//
// Such rows are most often separate series, or lack part of their time. So before a message offers a flag that
// drops rows, an Explainer reads the input again for clues (clues.go): the columns that tell the rows apart.
// It turns those into remedies (advice.go), which keep every row, and names them first (violation.go).
package explain
