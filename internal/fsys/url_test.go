package fsys

import "testing"

func TestIsURL(t *testing.T) {
	for path, want := range map[string]bool{
		"gs://bucket/key":   true,
		"S3://bucket":       true,
		"git+ssh://host":    true,
		"file:///data.csv":  true,
		"C://data.csv":      false,
		"./gs://bucket/key": false,
		"12:30.csv":         false,
		"a:/b":              false,
	} {
		if got := IsURL(path); got != want {
			t.Errorf("IsURL(%q) = %t", path, got)
		}
	}
}
