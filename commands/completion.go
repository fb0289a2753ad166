package commands

import (
	"embed"
	"io"
	"slices"
	"strings"

	"tsthin/commands/internal/flags"
	"tsthin/internal/fault"
)

// Each shell's script hands the words of the line to "tsthin __complete", and offers what that prints.
// If it prints nothing, the shell offers file names.
//
//go:embed completion
var completionScripts embed.FS

const completionSummary = "print the completion script for bash, zsh or fish"

var shells = []string{"bash", "zsh", "fish"}

func writeCompletionScript(out io.Writer, arguments []string) error {
	const usage = "completion takes bash, zsh or fish, as in: source <(tsthin completion bash)"
	if slices.ContainsFunc(arguments, isHelp) {
		return write(out, "tsthin "+usage+"\n")
	}
	if len(arguments) != 1 || !slices.Contains(shells, arguments[0]) {
		return fault.Usage(usage)
	}
	script, err := completionScripts.ReadFile("completion/tsthin." + arguments[0])
	if err != nil {
		return err
	}
	return write(out, string(script))
}

// candidate is a word that may come next on a command line.
type candidate struct{ word, help string }

// complete lists the candidates for the last of the words, one a line, with any help after a tab.
func complete(words []string) string {
	if len(words) == 0 {
		return ""
	}
	last := len(words) - 1
	var lines strings.Builder
	for _, c := range candidates(words[:last], words[last]) {
		if strings.HasPrefix(c.word, words[last]) {
			lines.WriteString(strings.TrimSpace(c.word+"\t"+c.help) + "\n")
		}
	}
	return lines.String()
}

// candidates lists what may follow the words before, whether or not it starts with current, the word being typed.
func candidates(before []string, current string) []candidate {
	switch {
	case len(before) == 0 && strings.HasPrefix(current, "-"):
		return wordCandidates("", []string{"--help", "--version"})
	case len(before) == 0 || len(before) == 1 && isHelp(before[0]):
		return commandCandidates()
	case len(before) == 1 && before[0] == "completion":
		return wordCandidates("", shells)
	}
	command, known := findCommand(before[0])
	if !known || slices.Contains(before, "--") {
		return nil
	}
	set := command.flags()
	if f := flagSpelled(set, before[len(before)-1]); f.TakesValue() {
		return wordCandidates("", f.Choices())
	}
	spelled, _, hasValue := strings.Cut(current, "=")
	if f := flagSpelled(set, spelled); hasValue && f != nil {
		return wordCandidates(spelled+"=", f.Choices())
	}
	if !hasValue && strings.HasPrefix(current, "-") {
		return flagCandidates(set)
	}
	return nil
}

func commandCandidates() []candidate {
	var list []candidate
	for _, c := range registered {
		list = append(list, candidate{word: c.Name, help: c.Summary})
	}
	return append(list, candidate{word: "completion", help: completionSummary})
}

func flagCandidates(set *flags.Set) []candidate {
	var list []candidate
	for _, f := range set.All() {
		for _, name := range f.Names() {
			list = append(list, candidate{word: flags.Dashed(name), help: f.Help})
		}
	}
	return list
}

// wordCandidates makes a candidate without help of each word, with the prefix in front.
func wordCandidates(prefix string, words []string) []candidate {
	var list []candidate
	for _, word := range words {
		list = append(list, candidate{word: prefix + word})
	}
	return list
}

// flagSpelled returns the flag that a word such as --size names, or nil.
func flagSpelled(set *flags.Set, word string) *flags.Flag {
	if !strings.HasPrefix(word, "-") {
		return nil
	}
	return set.Named(strings.TrimLeft(word, "-"))
}
