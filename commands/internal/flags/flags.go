package flags

import (
	"slices"
	"strings"

	"tsthin/internal/fault"
)

// Flag is the declaration of a flag and, after Parse, what was given for it.
type Flag struct {
	Name, Short, Alias string
	Placeholder        string // for the value in the help; a switch has none, and a choice lists its words instead
	Value              Value
	Help               string

	// Needs is a flag without which this one is refused.
	Needs *Flag
	// NotLive is the reason why the flag cannot go with --stream, or empty if it can.
	// It completes the sentence "--stream cannot go with --flag".
	NotLive string
	// UsesTime says that the flag cannot go with --no-time.
	UsesTime bool
	// ShapesFacts says that the flag changes how a file is read, and so the facts that an index records about the file.
	// An index is trusted only if it was made with the same value.
	ShapesFacts bool

	// Section.Add copies these two fields from the flag's Group.
	Group          string // its heading in the help
	DescribesInput bool   // another command needs this flag too, to read the same rows

	isOn  bool  // for a switch
	texts texts // for any other flag
}

// NeedsWholeInput is the usual reason for NotLive.
const NeedsWholeInput = ", which needs the whole input"

// IsGiven reports whether the command line has the flag. A switch that is turned off, as in --sort=false, does not count.
func (f *Flag) IsGiven() bool { return f.isOn || len(f.texts) > 0 }

// IsSwitch reports whether the flag takes no value.
func (f *Flag) IsSwitch() bool { return f.Value.isSwitch }

// IsTime reports whether the value may be a time or a length of time.
func (f *Flag) IsTime() bool { return f.Value.isTime }

// Choices returns the words that the flag takes, or nil if its value is not limited to a list.
func (f *Flag) Choices() []string { return f.Value.choices }

// Texts returns the values as they were typed.
func (f *Flag) Texts() []string { return f.texts }

// Text returns the flag's first value as it was typed. The flag must be given.
func (f *Flag) Text() string { return f.texts[0] }

// Refuse returns a usage error that names the flag and its value. err completes the sentence, as in "must be even".
func (f *Flag) Refuse(err error) error { return fault.InFlag(f.String(), f.Text(), err) }

// RefuseWithout returns the error for a flag that is given without another that it needs.
func (f *Flag) RefuseWithout(needed *Flag) error {
	return fault.Usage(f.String() + " goes with " + needed.String())
}

// String returns the flag's name as it is typed.
func (f *Flag) String() string { return Dashed(f.Name) }

// Dashed puts one dash before a letter, and two before a longer name.
func Dashed(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}

// Names returns the flag's name, and then any others.
func (f *Flag) Names() []string { return withoutEmpty(f.Name, f.Short, f.Alias) }

func withoutEmpty(names ...string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// Spelling returns the flag as the help shows it, with all its names and its placeholder.
func (f *Flag) Spelling() string {
	names := withoutEmpty(f.Short, f.Name, f.Alias)
	for i, name := range names {
		names[i] = Dashed(name)
	}
	placeholder := f.Placeholder
	if f.Choices() != nil {
		placeholder = strings.Join(f.Choices(), "|")
	}
	return strings.TrimSpace(strings.Join(names, ", ") + " " + placeholder)
}

// Group is a heading in the help.
type Group struct {
	Title          string
	DescribesInput bool // other commands need its flags too, to read the same rows
}

// Own is the group of a command's own flags.
var Own = Group{Title: "Options"}

// Set is the flags of a command, in the order that they were declared. The zero value is empty.
type Set struct {
	flags []*Flag
	help  *Flag
}

// Section adds flags to one group of a set.
type Section struct {
	set   *Set
	group Group
}

// In returns the section of a group.
func (s *Set) In(group Group) Section { return Section{set: s, group: group} }

// Add declares one of the command's own flags.
func (s *Set) Add(f Flag) *Flag { return s.In(Own).Add(f) }

// Add declares a flag.
func (s Section) Add(f Flag) *Flag {
	f.Group = s.group.Title
	f.DescribesInput = s.group.DescribesInput
	s.set.flags = append(s.set.flags, &f)
	return &f
}

// All returns every flag.
func (s *Set) All() []*Flag { return s.flags }

// Given returns the flags that the command line has.
func (s *Set) Given() []*Flag {
	return slices.DeleteFunc(slices.Clone(s.flags), func(f *Flag) bool { return !f.IsGiven() })
}

// Groups returns the flags by group, in the order that the groups first appear.
func (s *Set) Groups() [][]*Flag {
	var groups [][]*Flag
	for _, f := range s.flags {
		i := slices.IndexFunc(groups, func(group []*Flag) bool { return group[0].Group == f.Group })
		if i < 0 {
			groups = append(groups, []*Flag{f})
		} else {
			groups[i] = append(groups[i], f)
		}
	}
	return groups
}

// Named returns the flag with this name, short name or alias, or nil. The name has no dashes in front.
func (s *Set) Named(name string) *Flag {
	for _, f := range s.flags {
		if slices.Contains(f.Names(), name) {
			return f
		}
	}
	return nil
}
