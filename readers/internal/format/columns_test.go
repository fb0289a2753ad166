package format

import (
	"slices"
	"strings"
	"testing"
)

func TestUniqueNames(t *testing.T) {
	for written, want := range map[string]string{
		"a,b":       "a,b",
		",a,":       "c1,a,c3",
		"v,v,v":     "v,v_2,v_3",
		"v,v,v_2":   "v,v_2_,v_2",
		",c1,c1_":   "c1__,c1,c1_",
		"v_2,v,v,v": "v_2,v,v_2_,v_3",
	} {
		if got := UniqueNames(strings.Split(written, ",")); !slices.Equal(got, strings.Split(want, ",")) {
			t.Errorf("%s becomes %q, want %s", written, got, want)
		}
	}
}
