package commands

import (
	"cmp"
	"slices"

	"tsthin/commands/internal/flags"
)

// Command describes one command, such as lttb. The parser, the help and the man pages are all made from it.
type Command struct {
	Name, Alias string
	Summary     string
	Arguments   string
	Examples    []Example
	About       string // paragraphs, separated by blank lines; the help wraps their lines anew
	Memory      string // what the command holds in memory, for the help

	rank int // the help lists commands by rising rank
	// declare adds the command's flags to a call, and returns the runner to start once the flags are parsed.
	declare func(*call) runner
}

// Example is a command line and what it does.
type Example struct{ Line, Effect string }

// runner is a command with the values of its flags.
type runner interface {
	run() error
}

// registered changes only while the program starts.
var registered []Command

// register is called by the init function of each command's file.
func register(command Command) {
	registered = append(registered, command)
	slices.SortStableFunc(registered, func(a, b Command) int { return cmp.Compare(a.rank, b.rank) })
}

// All lists the commands in the order of the help.
func All() []Command { return slices.Clone(registered) }

func findCommand(name string) (Command, bool) {
	for _, c := range registered {
		if name == c.Name || c.Alias != "" && name == c.Alias {
			return c, true
		}
	}
	return Command{}, false
}

// flags returns the command's flags as they are before parsing, for the help and the completion.
func (c Command) flags() *flags.Set {
	unused := &call{command: c}
	c.declare(unused)
	return &unused.flags
}

// Groups returns the command's flags under the headings of the help.
func (c Command) Groups() [][]*flags.Flag { return c.flags().Groups() }
