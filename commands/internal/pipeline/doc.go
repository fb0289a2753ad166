// Package pipeline is the one driver of all commands. It has no code for any one command or format.
// docs/architecture.md defines the terms that recur here, such as lane, run, record and doubt.
//
// A command hands Run a Job. The driver opens the output and the input, has the input's schema inferred,
// and then makes attempts:
//
//  1. It asks the job for a Plan: the columns that the job needs, and a constructor of reducers (plan.go).
//  2. If the plan calls for them, it finds the neighbours (each series' nearest points beyond --from and --to),
//     and guesses a census (each series' counts, and the span of the times). See groundwork.go.
//     Under --sort, or if the input has proved to be out of order, it sorts the rows (sorting.go).
//     If the plan has a survey (a full pass whose reducers write nothing), it makes that pass (attempt.go).
//  3. It reads the input through the reducers (package exec), and commits their results (packages order and layout).
//
// An attempt rests on assumptions: that the rows are in order, and that the probe (the first rows) has shown the columns,
// their types and their spelling. When one proves wrong, the attempt ends with a Restart. The driver then learns
// what it can, drops the output, and begins again (restart.go). If it cannot begin again, it says why.
package pipeline
