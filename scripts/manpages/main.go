// Manpages writes the man pages into a folder, from the definitions that the help is made of.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"tsthin/commands"
)

// revised is the date in the pages' footer. It is fixed, so that they change only when their text does.
const revised = "2026-12-31"

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./scripts/manpages FOLDER")
	}
	pages := map[string]string{"tsthin": overview()}
	for _, command := range commands.All() {
		pages["tsthin-"+command.Name] = commandPage(command)
	}
	for name, text := range pages {
		header := fmt.Sprintf(".TH %s 1 %s tsthin\n.nh\n.ad l\n", strings.ToUpper(name), revised)
		if err := os.WriteFile(filepath.Join(os.Args[1], name+".1"), []byte(header+text), 0o666); err != nil {
			log.Fatal(err)
		}
	}
}

var escaper = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`)

// lineWidth keeps the source of a page within the 80 columns that mandoc's lint asks for.
const lineWidth = 76

// line escapes one line of text. Roff would take a point at its start for a request.
func line(text string) string {
	text = escaper.Replace(text)
	if strings.HasPrefix(text, ".") {
		text = `\&` + text
	}
	return text + "\n"
}

// prose escapes a paragraph and wraps its lines.
func prose(text string) string {
	var done, current string
	for word := range strings.FieldsSeq(text) {
		if len(line(current+word)) > lineWidth {
			done += line(strings.TrimSpace(current))
			current = ""
		}
		current += word + " "
	}
	return done + line(strings.TrimSpace(current))
}

// item is a term in bold with its indented description.
func item(term, text string) string {
	return ".TP\n\\fB" + escaper.Replace(term) + "\\fR\n" + prose(text)
}

func nameAndSynopsis(name, summary, usage, arguments string) string {
	return ".SH NAME\n" + prose(name+" - "+summary) + ".SH SYNOPSIS\n.B " + usage + "\n" + prose(arguments)
}

func overview() string {
	text := nameAndSynopsis("tsthin", commands.Tagline, "tsthin", "COMMAND [flags] [INPUT...]")
	text += ".SH DESCRIPTION\n" + prose(commands.Overview)
	text += ".SH COMMANDS\n"
	var related []string
	for _, command := range commands.All() {
		text += item(command.Name, command.Summary)
		related = append(related, `.BR tsthin\-`+command.Name+" (1)")
	}
	text += item("completion bash|zsh|fish", "print the completion script for a shell")
	text += ".SH ENVIRONMENT\n"
	text += item("TMPDIR", "the default of --temp-dir")
	text += item("NO_COLOR", "if set, plot uses no colour")
	text += ".SH EXIT STATUS\n"
	for status, meaning := range commands.Statuses() {
		text += item(fmt.Sprint(status), meaning)
	}
	return text + ".SH SEE ALSO\n" + strings.Join(related, ",\n") + "\n"
}

func commandPage(c commands.Command) string {
	text := nameAndSynopsis("tsthin-"+c.Name, c.Summary, "tsthin "+c.Name, c.Arguments)
	text += ".SH DESCRIPTION\n"
	for paragraph := range strings.SplitSeq(c.About, "\n\n") {
		text += prose(paragraph) + ".PP\n"
	}
	text += prose("Memory: "+c.Memory) + ".SH OPTIONS\n"
	for i, group := range c.Groups() {
		if i > 0 || group[0].Group != "Options" {
			text += ".SS " + group[0].Group + "\n"
		}
		for _, flag := range group {
			text += item(flag.Spelling(), flag.Help)
		}
	}
	text += ".SH EXAMPLES\n"
	for _, example := range c.Examples {
		text += item(example.Line, example.Effect)
	}
	return text + ".SH SEE ALSO\n.BR tsthin (1)\n"
}
