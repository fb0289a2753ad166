package table

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func schemaOf(names ...string) *Schema {
	s := new(Schema)
	for _, name := range names {
		s.Columns = append(s.Columns, Column{Name: name})
	}
	return s
}

func TestFindTakesPatternsAfterNames(t *testing.T) {
	s := schemaOf("time", "a_1", "a_2", "A_3", "x*", "xy", "Flow, in [l/s]", "Flow, out [l/s]")
	for argument, want := range map[string][]int{
		"a_*":     {1, 2},
		"A_*":     {3},
		"a_2,a_*": {2, 1},
		"x*":      {4},
		"x**":     {4, 5},
		" TI*":    {0},
		"*[l/s]":  {6, 7},
		"Flow, *": {6, 7},
		"b*":      nil,
		"a_*,b":   nil,
	} {
		got, err := s.Find("--by", []string{argument})
		if !slices.Equal(got, want) || errors.As(err, new(UnknownColumnError)) != (want == nil) {
			t.Errorf("%q finds %v, %v; want %v", argument, got, err, want)
		}
	}
}

func TestPatternsForValuesPassOverTimeAndKeys(t *testing.T) {
	s := schemaOf("time", "tag", "temp")
	s.TimeColumns = []int{0}
	for argument, want := range map[string][]int{"*": {2}, "tag,t*": {1, 2}, "ta*": nil} {
		got, err := s.FindValues("--values", []string{argument}, []int{1})
		if !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%q finds %v, %v; want %v", argument, got, err, want)
		}
	}
}

func TestMayList(t *testing.T) {
	for name, want := range map[string]bool{"Site": true, "tags.host": true, "a, b": true, "tags": false} {
		if MayList([]string{"site,tags.*", "a, b"}, name) != want {
			t.Errorf("%q: want %v", name, want)
		}
	}
}

func FuzzMatches(f *testing.F) {
	f.Add("a*b*b", "ab")
	f.Add("a*a", "a")
	f.Add("*[x]**y", "1[x]2y")
	f.Fuzz(func(t *testing.T, pattern, name string) {
		twin, err := regexp.Compile(`(?s)^` + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + `$`)
		if err == nil && utf8.ValidString(name) && matches(pattern, name) != twin.MatchString(name) {
			t.Fatalf("%q and %v disagree on %q", pattern, twin, name)
		}
	})
}
