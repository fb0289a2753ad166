// Package pipeline is the one driver of all commands. It knows no command, and of a format only its traits.
//
// A command hands Run a Job. The driver opens the output and the input, and then makes attempts:
//
//  1. It has the input described, and asks the job for a Plan: the columns that it needs,
//     and a constructor of reducers (plan.go).
//  2. If the plan calls for them, it finds the neighbours (each series' nearest points beyond --from and --to),
//     and guesses a census (each series' counts, and the span of the times). See groundwork.go.
//     If the input has proved to be out of order, it sorts it (sorting.go).
//     If the plan has a survey, it runs that (attempt.go).
//  3. It reads the input through the reducers (package exec), and commits their results (packages order and layout).
//
// An attempt rests on assumptions: that the rows are in order, and that the first rows have shown the columns,
// their types and their spelling. When one proves wrong, the attempt ends with a Restart. The driver then learns
// what it can, drops the output, and begins again (restart.go); or, if it cannot, says why (package explain).
package pipeline
