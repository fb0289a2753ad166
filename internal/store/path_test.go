package store

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestCheckURL(t *testing.T) {
	for path, want := range map[string]string{
		"gs://bucket/key":                  "gs://... is a URL",
		"S3://bucket":                      "S3://... is a URL",
		"git+ssh://host":                   "is a URL",
		"file:///data.csv":                 "is a URL",
		"https://me:hunter2@host/data.csv": "is a URL",
		"s3://me:hunter2@bucket/key":       "only a bucket and a key",
		"s3://me:hunter2/rest@bucket/key":  "only a bucket and a key",
		"s3:/bucket/key":                   "two slashes",
		"s3:///key":                        "needs a bucket",
		"s3://bucket/12:30@home.csv":       "<nil>",
		"C://data.csv":                     "<nil>",
		"./gs://bucket/key":                "<nil>",
		"12:30.csv":                        "<nil>",
		"a:/b":                             "<nil>",
	} {
		got := fmt.Sprint(CheckURL(path))
		if !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%s gives %s", path, got)
		}
	}
}

func TestAKeyIsNeverCleaned(t *testing.T) {
	const path = "s3://b/x/../y//z.csv"
	if got := Join("s3://b/x/..", "y//z.csv"); got != path {
		t.Errorf("Join gives %s", got)
	}
	if got := Relative("s3://b/x/", path); got != "../y//z.csv" {
		t.Errorf("Relative gives %s", got)
	}
	if got := NamesBelow("s3://b", path); !slices.Equal(got, []string{"x", "..", "y", "z.csv"}) {
		t.Errorf("NamesBelow gives %q", got)
	}
	above := path
	for _, want := range []string{"s3://b/x/../y//", "s3://b/x/../y/", "s3://b/x/../", "s3://b/x/", "s3://b/", "s3://b/"} {
		above = Dir(above)
		if above != want {
			t.Fatalf("Dir gives %s, not %s", above, want)
		}
	}
}

func TestForEachReportsTheFirstFailure(t *testing.T) {
	for _, concurrency := range []int{1, 8} {
		visited := make([]bool, 1000)
		err := ForEach(len(visited), concurrency, func(i int) error {
			visited[i] = true
			if i >= 100 {
				return errors.New(fmt.Sprint(i))
			}
			return nil
		})
		if fmt.Sprint(err) != "100" || slices.Contains(visited[:100], false) || slices.Contains(visited[100+concurrency:], true) {
			t.Errorf("%d at once give %v", concurrency, err)
		}
	}
}
