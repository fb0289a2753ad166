package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"golang.org/x/term"

	"tsthin/commands/internal/flags"
	"tsthin/internal/fault"
	"tsthin/internal/fsys"
)

// Env is what a run uses of its environment: the standard streams and the file system.
type Env struct {
	Stdin, Stdout *os.File
	Stderr        io.Writer
	FS            fsys.FS

	// Only tests set the fields below. With low values, a small input spans many blocks, is written in many steps, and spills.
	BlockSize    int   // of text input
	ReleaseBytes int64 // how many bytes of results are held before the final ones are written
	Memory       int64 // the default of --memory, which may be below the flag's minimum
}

func isTerminal(stream io.Writer) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// version is set by release builds.
var version string

// Version returns the version of this build.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && info.Main.Version != "(devel)" {
		return cmp.Or(info.Main.Version, "unreleased")
	}
	return cmp.Or(version, "unreleased")
}

// Run carries out a command line, given without the program's name.
func Run(ctx context.Context, line []string, env Env) error {
	switch {
	case len(line) == 0 || len(line) == 1 && isHelp(line[0]):
		return write(env.Stdout, overview())
	case isHelp(line[0]):
		line = []string{line[1], "--help"}
	}
	switch line[0] {
	case "--version", "-V", "version":
		return write(env.Stdout, "tsthin "+Version()+"\n")
	case "completion":
		return writeCompletionScript(env.Stdout, line[1:])
	case "__complete": // The completion scripts call this.
		return write(env.Stdout, complete(line[1:]))
	}
	command, known := findCommand(line[0])
	if !known {
		return unknownCommand(line[0])
	}
	return command.run(ctx, line[1:], env)
}

func (c Command) run(ctx context.Context, line []string, env Env) error {
	if len(line) == 0 && isTerminal(env.Stdin) {
		return write(env.Stdout, c.shortHelp())
	}
	// Cancelling stops any downloads that are still under way when the command ends.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	call := newCall(ctx, c, env)
	command := c.declare(call)
	err := call.parse(line)
	switch {
	case errors.Is(err, flags.ErrHelp):
		return write(env.Stdout, c.help())
	case err != nil:
		return err
	case len(call.arguments) == 0 && isTerminal(env.Stdin):
		return errors.Join(write(env.Stderr, c.shortHelp()+"\n"), fault.Usage("name an input, or pipe one in"))
	}
	return command.run()
}

func isHelp(word string) bool { return word == "help" || word == "--help" || word == "-h" }

func unknownCommand(word string) error {
	var names []string
	for _, c := range commandCandidates() {
		names = append(names, c.word)
	}
	message := "unknown command " + fault.Quote(word)
	if _, err := os.Stat(word); err == nil || strings.HasPrefix(word, "-") {
		message += "; the command comes first, as in: tsthin lttb -n 500 data.csv"
	} else if name := flags.Nearest(word, names); name != "" {
		message += "; did you mean " + name + "?"
	}
	return fault.Usage(message + " (see tsthin --help)")
}

func write(out io.Writer, text string) error {
	_, err := io.WriteString(out, text)
	return err
}

// Report explains an error on stderr, and returns the exit status.
func Report(err error, env Env) int {
	if err == nil || fsys.IsClosedPipe(err) {
		return 0
	}
	_, _ = fmt.Fprintln(env.Stderr, "tsthin: "+fault.Printable(strings.ReplaceAll(err.Error(), "\n", "; ")))
	return int(fault.KindOf(err))
}
