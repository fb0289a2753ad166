package flags

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"tsthin/internal/fault"
)

// ErrHelp is what Parse returns for a line with --help, whatever else it has.
var ErrHelp = errors.New("help is asked for")

// AddHelp declares --help.
func (s Section) AddHelp() {
	s.set.help = s.Add(Flag{Name: "help", Short: "h", Value: Switch(new(bool)), Help: "show this help"})
}

// Parse stores the flags of a command line, and returns its other arguments. The command's name is for messages.
func (s *Set) Parse(ctx context.Context, command string, line []string) ([]string, error) {
	line, err := s.normalize(line)
	if err != nil {
		return nil, err
	}
	parser := s.newParser(command)
	if err := parser.Run(ctx, append([]string{command}, line...)); err != nil {
		return nil, err
	}
	// The parser has only collected the texts. They are converted here, since it would wrap any error in words of its own.
	given := s.Given()
	for _, f := range given {
		if err := f.Value.store(f); err != nil {
			return nil, err
		}
	}
	for _, f := range given {
		if f.Needs != nil && !f.Needs.IsGiven() {
			return nil, f.RefuseWithout(f.Needs)
		}
	}
	return parser.Args().Slice(), nil
}

func (s *Set) newParser(command string) *cli.Command {
	parser := &cli.Command{
		Name:           command,
		HideHelp:       true,
		HideVersion:    true,
		Writer:         io.Discard,
		ErrWriter:      io.Discard,
		Action:         func(context.Context, *cli.Command) error { return nil },
		OnUsageError:   func(_ context.Context, _ *cli.Command, err error, _ bool) error { return s.reword(command, err) },
		ExitErrHandler: func(context.Context, *cli.Command, error) {},
	}
	for _, f := range s.flags {
		aliases := f.Names()[1:]
		if f.IsSwitch() {
			parser.Flags = append(parser.Flags, &cli.BoolFlag{Name: f.Name, Aliases: aliases, Destination: &f.isOn})
		} else {
			parser.Flags = append(parser.Flags, &cli.GenericFlag{Name: f.Name, Aliases: aliases, Value: &f.texts})
		}
	}
	return parser
}

// texts collects the values that a flag is given. It implements cli.Value.
type texts []string

func (t *texts) Set(text string) error {
	*t = append(*t, text)
	return nil
}

func (t *texts) Get() any       { return t }
func (t *texts) String() string { return strings.Join(*t, " ") }

// reword turns an error of the parser into a usage error, with a guess at what an unknown flag was meant to be.
func (s *Set) reword(command string, err error) error {
	message := err.Error()
	if name, isUnknown := strings.CutPrefix(message, "flag provided but not defined: -"); isUnknown {
		var names []string
		for _, f := range s.flags {
			names = append(names, f.Names()...)
		}
		message = "unknown flag " + fault.Quote(Dashed(name))
		if meant := Nearest(name, names); meant != "" {
			message += "; did you mean " + Dashed(meant) + "?"
		}
	}
	return fault.Usage(fmt.Sprintf("%s (see %s --help)", message, command))
}

// normalize rewrites a line into a form that the parser reads correctly. It splits -n500 into -n 500.
// It also moves the inputs behind a --, since the parser would take an input such as -5 for the end of the flags.
func (s *Set) normalize(line []string) ([]string, error) {
	var flags, inputs []string
	for i := 0; i < len(line); i++ {
		word := line[i]
		if word == "--" {
			inputs = append(inputs, line[i+1:]...)
			break
		}
		if !looksLikeFlag(word) {
			inputs = append(inputs, word)
			continue
		}
		name, _, hasValue := strings.Cut(strings.TrimLeft(word, "-"), "=")
		f := s.Named(name)
		isShortFlagWithValue := f == nil && s.Named(word[1:2]).TakesValue()
		switch {
		case isShortFlagWithValue:
			flags = append(flags, word[:2], word[2:])
		case f != nil && f == s.help:
			return nil, ErrHelp
		case hasValue || !f.TakesValue():
			flags = append(flags, word)
		case i+1 == len(line):
			// The value is missing. Nothing may follow the flag, so that the parser reports that.
			return append(flags, word), nil
		default:
			flags = append(flags, word, line[i+1])
			i++
		}
	}
	return slices.Concat(flags, []string{"--"}, inputs), nil
}

// looksLikeFlag reports whether a word starts with two dashes, or with a dash and a letter.
func looksLikeFlag(word string) bool {
	if len(word) < 2 || word[0] != '-' {
		return false
	}
	next := word[1]
	return next == '-' || 'a' <= next && next <= 'z' || 'A' <= next && next <= 'Z'
}

// TakesValue reports whether the flag takes a value. It is false for a nil flag, which Named returns for an unknown name.
func (f *Flag) TakesValue() bool { return f != nil && !f.IsSwitch() }
