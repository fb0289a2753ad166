package commands

import (
	"fmt"
	"slices"
	"strings"
)

// Tagline says what tsthin is.
const Tagline = "make time series smaller, file to file or in a pipe"

// Overview is the text that the top-level help and man page share.
const Overview = `An INPUT is a file, a folder, a quoted glob, or - for stdin, which is also the default. ` +
	`CSV, NDJSON and Parquet are told apart by their content, and gzip and zstd are unwrapped. ` +
	`The time column, the delimiter and the spelling of dates and numbers are worked out from the data; ` +
	`where the data leaves doubt, the run stops and names the flag that settles it.`

// Statuses says what each exit status means, by number.
func Statuses() []string {
	return []string{
		"done, or the reader of stdout has gone",
		"check or compare found what it was told to fail on",
		"the command line is wrong",
		"the data is wrong, ambiguous or past a limit",
		"two rows of a series have the same time",
		"the system failed: a missing file, permissions, a full disk",
	}
}

const helpWidth = 80

// wrap fills lines after a start, and indents those that follow to its width.
func wrap(start, text string) string {
	var out strings.Builder
	line, empty := start, true
	for word := range strings.FieldsSeq(text) {
		if !empty && len(line)+1+len(word) > helpWidth {
			out.WriteString(line + "\n")
			line, empty = strings.Repeat(" ", len(start)), true
		}
		if !empty {
			line += " "
		}
		line, empty = line+word, false
	}
	return out.String() + line + "\n"
}

func examples(list []Example) string {
	text := "Examples:\n"
	for _, e := range list {
		text += wrap("  # ", e.Effect) + "  " + e.Line + "\n"
	}
	return text
}

func overview(all []Command) string {
	text := "tsthin: " + Tagline + "\n\n"
	text += examples([]Example{all[0].Examples[0], all[1].Examples[0]})
	text += "\nUsage: tsthin COMMAND [flags] [INPUT...]\n\nCommands:\n"
	for _, c := range all {
		text += wrap(fmt.Sprintf("  %-11s ", c.Name), c.Summary)
	}
	text += "  completion  " + completionSummary + "\n\n" + wrap("", Overview) + "\nExit status:\n"
	for status, meaning := range Statuses() {
		text += fmt.Sprintf("  %d  %s\n", status, meaning)
	}
	return text + "\nSee tsthin COMMAND --help for a command's flags, and tsthin --version.\n"
}

// Spelling returns the flag as it is typed, with its other names and its placeholder.
func (f Flag) Spelling() string {
	var names []string
	for _, name := range []string{f.Short, f.Name, f.Alias} {
		if name != "" {
			names = append(names, dashed(name))
		}
	}
	return strings.TrimSpace(strings.Join(names, ", ") + " " + f.Value)
}

// Groups returns the command's flags by group, in the order that the groups first appear.
func (c Command) Groups() [][]Flag {
	var groups [][]Flag
	for _, f := range c.Flags {
		i := slices.IndexFunc(groups, func(group []Flag) bool { return group[0].Group == f.Group })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], f)
	}
	return groups
}

func (c Command) help() string {
	const column = 26
	text := fmt.Sprintf("tsthin %s: %s\n\n%s\nUsage: tsthin %[1]s %[4]s\n", c.Name, c.Summary, examples(c.Examples), c.Arguments)
	for paragraph := range strings.SplitSeq(c.About+"\n\nMemory: "+c.Memory, "\n\n") {
		text += "\n" + wrap("", paragraph)
	}
	for _, group := range c.Groups() {
		text += "\n" + group[0].Group + ":\n"
		for _, f := range group {
			start := "  " + f.Spelling()
			if len(start)+2 > column {
				text, start = text+start+"\n", ""
			}
			text += wrap(fmt.Sprintf("%-*s", column, start), f.Help)
		}
	}
	return text
}
