package ndjson

import (
	"errors"
	"strings"
	"testing"
)

func TestParserFindsFields(t *testing.T) {
	for line, want := range map[string]string{
		`{}`:                                   ``,
		` { "a" : 1 , "b" : "x" } `:            `a=1 b="x"`,
		`{"a":{"b":{"c":1},"d":null},"e":2}`:   `a.b.c=1 a.d=null e=2`,
		`{"a":[1,{"b":2}],"c":{ }}`:            `a=[1,{"b":2}] c={ }`,
		`{"\u00e9":1,"a.b":2,"a.b":3}`:         `é=1 a.b=2 a.b=3`,
		`{"a":NaN,"b":[-Infinity],"c":" Inf"}`: `a=NaN b=[-Infinity] c=" Inf"`,
		`{"a\": NaN ":Infinity}`:               `a": NaN =Infinity`,
	} {
		var p parser
		err := p.parse([]byte(line))
		var got []string
		for _, f := range p.fields {
			got = append(got, string(p.nameOf(f))+"="+line[f.start:f.end])
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s has the fields %q, with %v; want %s", line, got, err, want)
		}
	}
}

func TestParserWordsFaults(t *testing.T) {
	for line, want := range map[string]string{
		`[1]`:                   "it does not start with {",
		`{"a":1}{"a":2}`:        "more follows the object",
		`{"a":01}`:              "at byte 7",
		`{"a":NaNs}`:            "at byte 6",
		`{"a":1`:                "is not one JSON object on one line",
		`{"a.b":1,"a":{"b":2}}`: `"a.b" is both a key and the path of a nested one`,
	} {
		var p parser
		if err := p.parse([]byte(line)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", line, err, want)
		}
	}
}

func TestNestingHasALimit(t *testing.T) {
	for _, depth := range []int{deepestNesting, deepestNesting + 1} {
		objects := strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth)
		arrays := `{"a":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
		for _, line := range []string{objects, arrays} {
			var p parser
			err := p.parse([]byte(line))
			if isTooDeep := depth > deepestNesting; errors.Is(err, errTooDeep) != isTooDeep || !isTooDeep && err != nil {
				t.Errorf("%.12s to a depth of %d gives %v", line, depth, err)
			}
		}
	}
}
