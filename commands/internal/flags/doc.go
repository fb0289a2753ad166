// Package flags declares typed flags, and reads a command line into them.
//
// A flag is one declaration. It gives the flag's names and help, the variable that takes
// its value, and all else that is true of it, such as that --stream cannot go with it:
//
//	set.Add(flags.Flag{
//		Name: "heartbeat", Placeholder: "DURATION", Value: flags.Length(&cmd.heartbeat),
//		Help: "keep a row this long or longer after the last kept one",
//	})
//
// Set.Parse then takes three steps:
//
//  1. urfave/cli takes the line apart, and refuses unknown flags (parse.go).
//  2. Each flag that is given stores its value, or reports what is wrong with the value (values.go).
//     The variables of the other flags keep their defaults.
//  3. A flag whose Needs names another flag is refused if that flag is missing.
//
// A Set serves one command line, on one goroutine. After Parse it is only read.
package flags
