package commands

import (
	"context"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"
)

// Flag describes a flag. Values are taken as text and checked by a call, which words the errors.
type Flag struct {
	Name, Short, Alias string
	Value              string // its placeholder; empty for a switch
	Help               string
	Group              string
	Repeats            bool
}

func grouped(group string, flags ...Flag) []Flag {
	for i := range flags {
		flags[i].Group = group
	}
	return flags
}

func (f Flag) names() []string {
	return slices.DeleteFunc([]string{f.Name, f.Short, f.Alias}, func(name string) bool { return name == "" })
}

func dashed(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}

func (c Command) parser(env Env) *cli.Command {
	parser := &cli.Command{
		Name: c.Name, HideHelp: true, DisableSliceFlagSeparator: true, OnUsageError: usageError,
		Action: func(ctx context.Context, parsed *cli.Command) error {
			return c.run(&call{ctx: ctx, Env: env, command: c, parsed: parsed})
		},
	}
	for _, f := range c.Flags {
		if aliases := f.names()[1:]; f.Value == "" {
			parser.Flags = append(parser.Flags, &cli.BoolFlag{Name: f.Name, Aliases: aliases})
		} else {
			parser.Flags = append(parser.Flags, &cli.StringSliceFlag{Name: f.Name, Aliases: aliases})
		}
	}
	return parser
}

func (c Command) flag(name string) (Flag, bool) {
	i := slices.IndexFunc(c.Flags, func(f Flag) bool { return slices.Contains(f.names(), name) })
	if i < 0 {
		return Flag{}, false
	}
	return c.Flags[i], true
}

// normalize splits -n500 in two, and puts the inputs last, where the parser cannot take one such as -5 for the end of the flags.
func (c Command) normalize(arguments []string) (_ []string, asksHelp bool) {
	var flags, inputs []string
	for i := 0; i < len(arguments); i++ {
		argument := arguments[i]
		if argument == "--" {
			inputs = append(inputs, arguments[i+1:]...)
			break
		}
		if len(argument) < 2 || argument[0] != '-' || argument[1] != '-' && (argument[1]|0x20)-'a' >= 26 {
			inputs = append(inputs, argument)
			continue
		}
		name, _, joined := strings.Cut(strings.TrimLeft(argument, "-"), "=")
		f, known := c.flag(name)
		switch short, _ := c.flag(argument[1:2]); {
		case f.Name == "help":
			return nil, true
		case !known && short.Value != "":
			flags = append(flags, argument[:2], argument[2:])
		case f.Value == "" || joined:
			flags = append(flags, argument)
		case i+1 == len(arguments):
			return append(flags, argument), false
		default:
			flags = append(flags, argument, arguments[i+1])
			i++
		}
	}
	return slices.Concat(flags, []string{"--"}, inputs), false
}
