// Package commands turns a command line into a job for the pipeline. Each subcommand has a file.
package commands

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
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
	BlockSize     int // of text input; zero but in tests, which put block edges everywhere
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
// The parser takes flags apart and completes words; help is ours, as the man pages share it.
func Run(ctx context.Context, arguments []string, env Env) error {
	all := All()
	root := &cli.Command{
		Name: "tsthin", Writer: env.Stdout, ErrWriter: env.Stderr, HideHelp: true, HideVersion: true,
		EnableShellCompletion: true, ConfigureShellCompletionCommand: configureCompletion,
		ExitErrHandler: func(context.Context, *cli.Command, error) {}, OnUsageError: usageError,
	}
	for _, command := range all {
		root.Commands = append(root.Commands, command.parser(env))
	}
	if slices.Contains(arguments, "--generate-shell-completion") || len(arguments) > 0 && arguments[0] == "completion" {
		return root.Run(ctx, append([]string{root.Name}, arguments...))
	}
	asksHelp := len(arguments) == 0 || slices.Contains([]string{"help", "--help", "-h"}, arguments[0])
	switch {
	case asksHelp && len(arguments) < 2:
		return write(env.Stdout, overview(all))
	case asksHelp:
		arguments = []string{arguments[1], "--help"}
	case slices.Contains([]string{"--version", "-V", "version"}, arguments[0]):
		return write(env.Stdout, "tsthin "+Version()+"\n")
	}
	i := slices.IndexFunc(all, func(c Command) bool { return c.is(arguments[0]) })
	if i < 0 {
		return unknownCommand(root, arguments[0])
	}
	rest, asksHelp := all[i].normalize(arguments[1:])
	if asksHelp || len(arguments) == 1 && isTerminal(env.Stdin) {
		return write(env.Stdout, all[i].help())
	}
	return root.Run(ctx, append([]string{root.Name, all[i].Name}, rest...))
}

func (c Command) is(name string) bool { return name == c.Name || name != "" && name == c.Alias }

func configureCompletion(completion *cli.Command) {
	completion.OnUsageError = usageError
	completion.Action = func(context.Context, *cli.Command) error {
		return fault.Usage("completion takes bash, zsh or fish, as in: source <(tsthin completion bash)")
	}
}

func unknownCommand(root *cli.Command, word string) error {
	hint := "did you mean " + cmp.Or(cli.SuggestCommand(root.Commands, word), "lttb") + "?"
	if _, err := os.Stat(word); err == nil || strings.HasPrefix(word, "-") {
		hint = "the command comes first, as in: tsthin lttb -n 500 data.csv"
	}
	return fault.Usage(fmt.Sprintf("unknown command %s; %s (see tsthin --help)", fault.Quote(word), hint))
}

func write(out io.Writer, text string) error {
	_, err := io.WriteString(out, text)
	return err
}

func usageError(_ context.Context, parsed *cli.Command, err error, _ bool) error {
	message := err.Error()
	if name, unknown := strings.CutPrefix(message, "flag provided but not defined: -"); unknown {
		message = "unknown flag " + fault.Quote(dashed(name))
		if nearest := cli.SuggestFlag(parsed.Flags, name, true); nearest != "" {
			message += "; did you mean " + nearest + "?"
		}
	}
	return fault.Usage(fmt.Sprintf("%s (see %s --help)", message, parsed.FullName()))
}

// Report explains an error on stderr, and returns the exit status.
func Report(err error, env Env) int {
	if err == nil || fsys.IsClosedPipe(err) {
		return 0
	}
	_, _ = fmt.Fprintln(env.Stderr, "tsthin: "+fault.Printable(strings.ReplaceAll(err.Error(), "\n", "; ")))
	return int(fault.KindOf(err))
}
