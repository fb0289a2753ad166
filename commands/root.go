// Package commands turns a command line into a job for the pipeline. Each subcommand has a file.
package commands

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"github.com/urfave/cli/v3"
	"golang.org/x/term"

	"tsthin/internal/fault"
	"tsthin/internal/fsys"
)

// Env is the world outside a run.
type Env struct {
	Stdin, Stdout *os.File
	Stderr        io.Writer
	FS            fsys.FS
	ReleaseSize   int64 // as in pipeline.Options; zero but in tests
	BlockSize     int   // of text input; zero but in tests, which put block edges everywhere
}

func isTerminal(stream io.Writer) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Command is what the parser, the help and the man pages are all made from.
type Command struct {
	Name, Alias string
	Summary     string
	Arguments   string
	Examples    []Example
	About       string // paragraphs, separated by blank lines
	Memory      string
	Flags       []Flag

	run func(*call) error
}

// Example is a command line and what it does.
type Example struct{ Line, Effect string }

// All lists the commands in the order of the help.
func All() []Command {
	return []Command{lttbCommand(), m4Command(), minmaxCommand(), resampleCommand(), dedupeCommand(), sampleCommand(), indexCommand(), checkCommand(), convertCommand(), plotCommand(), compareCommand()}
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
// The parser only takes flags apart. Help and completion are ours, and share the table of commands with the man pages.
func Run(ctx context.Context, arguments []string, env Env) error {
	all := All()
	switch {
	case len(arguments) == 0 || len(arguments) == 1 && isHelp(arguments[0]):
		return write(env.Stdout, overview(all))
	case isHelp(arguments[0]):
		arguments = []string{arguments[1], "--help"}
	}
	switch arguments[0] {
	case "--version", "-V", "version":
		return write(env.Stdout, "tsthin "+Version()+"\n")
	case "completion":
		return writeCompletionScript(env.Stdout, arguments[1:])
	case "__complete":
		return write(env.Stdout, complete(all, arguments[1:]))
	}
	command, known := findCommand(all, arguments[0])
	if !known {
		return unknownCommand(all, arguments[0])
	}
	rest, asksHelp := command.normalize(arguments[1:])
	if asksHelp || len(arguments) == 1 && isTerminal(env.Stdin) {
		return write(env.Stdout, command.help())
	}
	root := &cli.Command{
		Name: "tsthin", Writer: env.Stdout, ErrWriter: env.Stderr, HideHelp: true, HideVersion: true,
		Commands:       []*cli.Command{command.parser(env)},
		ExitErrHandler: func(context.Context, *cli.Command, error) {},
	}
	return root.Run(ctx, append([]string{root.Name, command.Name}, rest...))
}

func isHelp(word string) bool { return word == "help" || word == "--help" || word == "-h" }

func findCommand(all []Command, name string) (Command, bool) {
	for _, c := range all {
		if name == c.Name || name != "" && name == c.Alias {
			return c, true
		}
	}
	return Command{}, false
}

func unknownCommand(all []Command, word string) error {
	var names []string
	for _, c := range commandCandidates(all) {
		names = append(names, c.word)
	}
	message := "unknown command " + fault.Quote(word)
	if _, err := os.Stat(word); err == nil || strings.HasPrefix(word, "-") {
		message += "; the command comes first, as in: tsthin lttb -n 500 data.csv"
	} else if name := nearest(word, names); name != "" {
		message += "; did you mean " + name + "?"
	}
	return fault.Usage(message + " (see tsthin --help)")
}

func write(out io.Writer, text string) error {
	_, err := io.WriteString(out, text)
	return err
}

func usageError(_ context.Context, parsed *cli.Command, err error, _ bool) error {
	message := err.Error()
	if name, unknown := strings.CutPrefix(message, "flag provided but not defined: -"); unknown {
		message = "unknown flag " + fault.Quote(dashed(name))
		if meant := nearest(name, flagNames(parsed)); meant != "" {
			message += "; did you mean " + dashed(meant) + "?"
		}
	}
	return fault.Usage(fmt.Sprintf("%s (see %s --help)", message, parsed.FullName()))
}

func flagNames(parsed *cli.Command) []string {
	var names []string
	for _, f := range parsed.Flags {
		names = append(names, f.Names()...)
	}
	return names
}

// Report explains an error on stderr, and returns the exit status.
func Report(err error, env Env) int {
	if err == nil || fsys.IsClosedPipe(err) {
		return 0
	}
	_, _ = fmt.Fprintln(env.Stderr, "tsthin: "+fault.Printable(strings.ReplaceAll(err.Error(), "\n", "; ")))
	return int(fault.KindOf(err))
}
