package store

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"tsthin/internal/fault"
)

// The functions of package filepath clean a path. That would be wrong for the key of an object, which is plain text,
// in which ".." and "//" mean nothing special. So the functions in this file handle local paths and objects separately.

// Scheme starts the path of an object, or of a folder of objects.
const Scheme = "s3://"

// IsObject reports whether a path belongs to object storage.
func IsObject(path string) bool { return strings.HasPrefix(path, Scheme) }

// A scheme has at least two characters, because C://data is a path on Windows.
var urlStart = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]+://`)

// CheckURL returns a usage error for a path that starts like a URL, unless it is a well-formed s3:// URL.
// The error leaves out what may be a password.
func CheckURL(path string) error {
	scheme := urlStart.FindString(path)
	host, _, _ := strings.Cut(path[len(scheme):], "/")
	switch {
	case scheme == "" && strings.HasPrefix(path, "s3:/"):
		// A library that cleans paths turns s3://bucket into s3:/bucket.
		return fault.Usage("a URL starts with " + Scheme + ", with two slashes; start the path with ./ if it is a local one")
	case scheme == "":
		return nil
	case scheme != Scheme:
		const advice = "copy or pipe the data with another tool, or start the path with ./ if it is a local one"
		return fault.Usage(fmt.Sprintf("%s... is a URL, but tsthin takes only local paths and %s; %s", scheme, Scheme, advice))
	case host == "":
		return fault.Usage("a URL needs a bucket, as in " + Scheme + "bucket/key")
	case strings.ContainsAny(host, ":@"):
		const advice = "keys go in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and a server in AWS_ENDPOINT_URL"
		return fault.Usage("an " + Scheme + " URL holds only a bucket and a key; " + advice)
	}
	return nil
}

// WithSeparator ends a folder's path in a separator. It keeps the user's spelling of the rest.
func WithSeparator(folder string) string {
	if IsObject(folder) {
		return strings.TrimSuffix(folder, "/") + "/"
	}
	for folder != "" && os.IsPathSeparator(folder[len(folder)-1]) {
		folder = folder[:len(folder)-1]
	}
	return folder + string(filepath.Separator)
}

// Join appends a relative path with forward slashes to a folder's path. It keeps the user's spelling of the folder.
func Join(folder, relative string) string {
	if IsObject(folder) {
		return WithSeparator(folder) + relative
	}
	return WithSeparator(folder) + filepath.FromSlash(relative)
}

// Relative undoes Join.
func Relative(folder, path string) string {
	relative := path[len(WithSeparator(folder)):]
	if IsObject(path) {
		return relative
	}
	return filepath.ToSlash(relative)
}

// Dir returns the folder that holds a file or folder. For a root or a bucket, that is the same place.
func Dir(path string) string {
	if !IsObject(path) {
		return filepath.Dir(filepath.Clean(path))
	}
	lastSlash := strings.LastIndexByte(strings.TrimSuffix(path, "/"), '/')
	if isBucket := lastSlash < len(Scheme); isBucket {
		return WithSeparator(path)
	}
	return path[:lastSlash+1]
}

// NamesBelow lists the names on the way from a folder down to a path within it.
func NamesBelow(folder, path string) []string {
	if IsObject(path) {
		// The folder may come from a pattern, and then still have its escapes. So its names are counted, not compared.
		all := splitNames(path)
		return all[min(len(splitNames(folder)), len(all)):]
	}
	below, err := filepath.Rel(folder, path)
	if err != nil || below == "." {
		return nil
	}
	return splitNames(filepath.ToSlash(below))
}

func splitNames(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
}

// Object is the Sys of an fs.FileInfo from object storage.
type Object struct {
	Path string // ends in a slash for a folder
	ETag string // changes with the content; empty for a folder
}

// ObjectOf returns the Object behind info, or the zero value if info is nil or describes a local file.
func ObjectOf(info fs.FileInfo) Object {
	if info == nil {
		return Object{}
	}
	object, _ := info.Sys().(Object)
	return object
}

// SameFile is os.SameFile for any store.
func SameFile(a, b fs.FileInfo) bool {
	if path := ObjectOf(a).Path; path != "" {
		return path == ObjectOf(b).Path
	}
	return os.SameFile(a, b)
}
