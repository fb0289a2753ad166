// Package report formats what the commands check and compare have measured.
//
// A report is filled from the results of package measure, with its times and places already spelled.
// JSON then encodes its exported fields for programs, and Text lays the same fields out for people.
// A report is plain data that belongs to one goroutine.
package report
