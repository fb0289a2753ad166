// Tsthin makes time series smaller, file to file or in a pipe.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"tsthin/commands"
)

func main() { os.Exit(run()) }

func run() int {
	// A write to a closed pipe then fails, instead of killing the process before it has cleaned up.
	signal.Ignore(syscall.SIGPIPE)
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	signals, caught := make(chan os.Signal, 1), make(chan syscall.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	go func() {
		s, _ := (<-signals).(syscall.Signal)
		caught <- s
		cancel()
	}()
	env := commands.Env{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	err := commands.Run(ctx, os.Args[1:], env)
	if err != nil && ctx.Err() != nil {
		return 128 + int(<-caught)
	}
	return commands.Report(err, env)
}
