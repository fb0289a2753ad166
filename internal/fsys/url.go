package fsys

import "regexp"

// A scheme has at least two characters, because C://data is a path on Windows.
var urlStart = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]+://`)

// IsURL reports whether a path starts like a URL, as gs://bucket/key does.
func IsURL(path string) bool { return urlStart.MatchString(path) }
