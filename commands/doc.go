// Package commands turns a command line into a job for the pipeline.
//
// Each command has a file, which registers its name, its help and its constructor (command.go).
// A call holds the state of one command line, and every command embeds it. Run takes these steps:
//
//  1. The constructor declares the command's own flags, each bound to a field of the command. It then declares
//     the flags that commands share, which are bound to the call's options (shared.go, reading.go, output.go).
//  2. Package flags reads the line into those variables, and the call checks the shared flags against each other (call.go).
//  3. The command checks its own flags, has the call find the inputs (files.go), and hands a Job to package pipeline.
//  4. For each attempt, the pipeline asks the command for a Plan: the columns that it needs, and its reducer.
//
// The help, the man pages and the completion are made from the same declarations (help.go, completion.go).
// A call and its command serve one command line. Once the flags are read they do not change, so lanes may read them.
package commands
