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

// run returns the exit status. After a signal that is 128 plus its number, as shells have it.
func run() int {
	// A write to a closed pipe then fails, instead of killing the process before it has cleaned up.
	signal.Ignore(syscall.SIGPIPE)
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	caught := cancelOnSignal(cancel)
	env := commands.Env{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	err := commands.Run(ctx, os.Args[1:], env)
	if err != nil && ctx.Err() != nil {
		return 128 + int(<-caught)
	}
	return commands.Report(err, env)
}

// cancelOnSignal calls cancel at the first signal that asks the program to stop. By then, the channel holds that signal.
func cancelOnSignal(cancel context.CancelFunc) <-chan syscall.Signal {
	incoming := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		// A signal that the parent has set to be ignored, as nohup does, stays ignored.
		if !signal.Ignored(s) {
			signal.Notify(incoming, s)
		}
	}
	caught := make(chan syscall.Signal, 1)
	go func() {
		s, _ := (<-incoming).(syscall.Signal)
		caught <- s
		cancel()
	}()
	return caught
}
