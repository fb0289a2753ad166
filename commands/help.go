package commands

import (
	"fmt"
	"strings"

	"tsthin/commands/internal/flags"
)

// Tagline says what tsthin is.
const Tagline = "make time series smaller, file to file or in a pipe"

// Overview is the text that the top-level help and man page share.
const Overview = `An INPUT is a file, a folder, a quoted glob, or - for stdin, which is also the default. ` +
	`Inputs and -o may lie in object storage, as s3://bucket/key or s3://bucket/prefix/, under the usual AWS settings. ` +
	`CSV, NDJSON, JSON arrays and Parquet are told apart by their content, and gzip and zstd are unwrapped. ` +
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

// wrap breaks text into lines of helpWidth. The first line starts with the prefix, and the others are indented by its width.
func wrap(prefix, text string) string {
	var out strings.Builder
	line := prefix
	for word := range strings.FieldsSeq(text) {
		switch {
		case len(line) == len(prefix):
			line += word
		case len(line)+1+len(word) > helpWidth:
			out.WriteString(line + "\n")
			line = strings.Repeat(" ", len(prefix)) + word
		default:
			line += " " + word
		}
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

func overview() string {
	all := All()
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

// opening returns the start of a command's help: its summary, its examples, its usage and its own flags.
func (c Command) opening() string {
	text := fmt.Sprintf("tsthin %s: %s\n\n", c.Name, c.Summary)
	text += examples(c.Examples)
	text += "\n" + wrap("Usage: tsthin "+c.Name+" ", c.Arguments)
	for _, group := range c.Groups() {
		if isOwnGroup(group) {
			text += groupHelp(group)
		}
	}
	return text
}

// shortHelp returns the help for a command that is typed with no input to read.
func (c Command) shortHelp() string {
	return c.opening() + fmt.Sprintf("\nSee tsthin %s --help for more, and for the flags that commands share.\n", c.Name)
}

func (c Command) help() string {
	text := c.opening()
	for paragraph := range strings.SplitSeq(c.About+"\n\nMemory: "+c.Memory, "\n\n") {
		text += "\n" + wrap("", paragraph)
	}
	for _, group := range c.Groups() {
		if !isOwnGroup(group) {
			text += groupHelp(group)
		}
	}
	return text
}

func isOwnGroup(group []*flags.Flag) bool { return group[0].Group == flags.Own.Title }

func groupHelp(group []*flags.Flag) string {
	text := "\n" + group[0].Group + ":\n"
	for _, f := range group {
		text += flagHelp(f)
	}
	return text
}

// flagHelp puts the help beside the flag, or below it if the flag is too long.
func flagHelp(f *flags.Flag) string {
	const helpColumn = 26
	spelling := "  " + f.Spelling()
	if len(spelling)+2 > helpColumn {
		return spelling + "\n" + wrap(strings.Repeat(" ", helpColumn), f.Help)
	}
	return wrap(fmt.Sprintf("%-*s", helpColumn, spelling), f.Help)
}
