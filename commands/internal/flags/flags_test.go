package flags

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
)

type values struct {
	count  int64
	sort   bool
	names  []string
	layout string
	gap    Duration
}

func declare() (*Set, *values) {
	set := new(Set)
	v := &values{count: 7}
	count := set.Add(Flag{Name: "count", Short: "n", Placeholder: "N", Value: Between(&v.count, 1, 5000)})
	set.Add(Flag{Name: "sort", Value: Switch(&v.sort), Needs: count})
	set.Add(Flag{Name: "by", Placeholder: "COLS", Value: List(&v.names)})
	set.Add(Flag{Name: "layout", Value: Choice(&v.layout, "rows", "long")})
	set.Add(Flag{Name: "gap", Placeholder: "DURATION", Value: Length(&v.gap)})
	set.In(Group{Title: "Run"}).AddHelp()
	return set, v
}

func TestFlagsStoreTheirValues(t *testing.T) {
	for line, c := range map[string]struct {
		want   values
		inputs []string
	}{
		"a -5 - --sort=false":       {want: values{count: 7}, inputs: []string{"a", "-5", "-"}},
		"-n50 a --sort -- --by":     {want: values{count: 50, sort: true}, inputs: []string{"a", "--by"}},
		"--by a,b --by --help":      {want: values{count: 7, names: []string{"a,b", "--help"}}},
		"--layout=LONG --count 500": {want: values{count: 500, layout: "long"}},
	} {
		set, got := declare()
		inputs, err := set.Parse(t.Context(), "try", strings.Fields(line))
		if err != nil || !reflect.DeepEqual(*got, c.want) || !slices.Equal(inputs, c.inputs) {
			t.Errorf("%s gives %+v and the inputs %q: %v", line, *got, inputs, err)
		}
	}
}

func TestWrongFlagsAreWorded(t *testing.T) {
	for line, want := range map[string]string{
		"-n 0":          `--count "0" must be a whole number from 1 to 5,000`,
		"-n 1 -n 2":     "--count is given more than once",
		"--gap=":        "--gap needs a value",
		"a --gap":       "flag needs an argument: --gap (see try --help)",
		"--layout wide": `--layout "wide" must be one of rows, long`,
		"--sort":        "--sort goes with --count",
		"-n 0 --layuot": `unknown flag "--layuot"; did you mean --layout? (see try --help)`,
		"--xz":          `unknown flag "--xz" (see try --help)`,
		"--xy -h":       ErrHelp.Error(),
	} {
		set, _ := declare()
		if _, err := set.Parse(t.Context(), "try", strings.Fields(line)); err == nil || err.Error() != want {
			t.Errorf("%s gives %v, want %s", line, err, want)
		}
	}
}

func TestADurationSaysThatItIsATime(t *testing.T) {
	set, v := declare()
	_, err := set.Parse(t.Context(), "try", []string{"--gap", "0"})
	if given := set.Given(); err != nil || len(given) != 1 || !given[0].IsTime() || !v.gap.IsGiven() {
		t.Errorf("given are %v: %v", given, err)
	}
}

func TestSizesAndShares(t *testing.T) {
	size, sizeErr := ParseBytes("1.5kB")
	share, shareErr := ParseShare("0.7%")
	if err := errors.Join(sizeErr, shareErr); err != nil || size != 1500 || share != 0.007 {
		t.Errorf("%d and %v: %v", size, share, err)
	}
	for _, text := range []string{"1,5GB", "101%", "NaN", "-1"} {
		_, sizeErr := ParseBytes(text)
		_, shareErr := ParseShare(text)
		if sizeErr == nil || shareErr == nil {
			t.Errorf("%s is taken", text)
		}
	}
}
