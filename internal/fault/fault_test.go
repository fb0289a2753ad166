package fault

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestKindsAreTheExitStatuses(t *testing.T) {
	for want, err := range map[Kind]error{1: Found("x"), 2: Usage("x"), 3: Data("x"), 4: Duplicate("x"), 5: errors.New("x")} {
		wrapped := fmt.Errorf("a.csv: %w", err)
		if got := KindOf(wrapped); got != want || wrapped.Error() != "a.csv: x" {
			t.Errorf("%q is of kind %d, want %d", wrapped, got, want)
		}
	}
}

func TestSpelling(t *testing.T) {
	long := strings.Repeat("a", longestQuote-1)
	for _, c := range []struct{ got, want string }{
		{got: Quote("a\tb"), want: `"a\tb"`},
		{got: Quote(long + "b"), want: `"` + long + `b"`},
		{got: Quote([]byte(long + "é")), want: `"` + long + `"...`},
		{got: List([]string{"a", "b"}), want: `"a", "b"`},
		{got: List(slices.Repeat([]string{"a"}, 26)), want: strings.Repeat(`"a", `, 24) + "and 2 more"},
		{got: Count(1, "row"), want: "1 row"},
		{got: Count(1200, "row"), want: "1,200 rows"},
		{got: Count(2, "series"), want: "2 series"},
		{got: Argument("température_1"), want: "température_1"},
		{got: Argument(""), want: "''"},
		{got: Argument("it's $x"), want: `'it'\''s $x'`},
		{got: Printable("é\x1b[0m\u202e\xff\ufffd"), want: `é\x1b[0m\u202e\xff` + "\ufffd"},
	} {
		if c.got != c.want {
			t.Errorf("got %s, want %s", c.got, c.want)
		}
	}
}
