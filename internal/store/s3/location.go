package s3

import (
	"io/fs"
	"path"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"tsthin/internal/store"
)

// location is a path in its two parts. The key is plain text: nothing in it is cleaned or unescaped.
type location struct{ bucket, key string }

func parseLocation(path string) location {
	bucket, key, _ := strings.Cut(strings.TrimPrefix(path, store.Scheme), "/")
	return location{bucket: bucket, key: key}
}

func (l location) String() string { return store.Scheme + l.bucket + "/" + l.key }

// isFolder is true for a whole bucket, and for a key that ends in a slash.
func (l location) isFolder() bool { return l.key == "" || strings.HasSuffix(l.key, "/") }

func (l location) asFolder() location { return parseLocation(store.WithSeparator(l.String())) }

func (l location) withKey(key string) location { return location{bucket: l.bucket, key: key} }

func (l location) withSuffix(text string) location { return l.withKey(l.key + text) }

// info describes an object or a folder. It implements fs.FileInfo.
type info struct {
	loc         location
	name        string // within its folder
	size        int64
	modified    time.Time
	etag        string
	uploadToken string // the metadata under uploadTokenKey; set only after a HEAD request
}

func objectInfo(loc location, size int64, modified *time.Time, etag *string) *info {
	return &info{loc: loc, name: path.Base(loc.key), size: size, modified: aws.ToTime(modified), etag: aws.ToString(etag)}
}

func folderInfo(folder location) *info { return &info{loc: folder, name: path.Base(folder.String())} }

func (i *info) Name() string       { return i.name }
func (i *info) Size() int64        { return i.size }
func (i *info) ModTime() time.Time { return i.modified }
func (i *info) IsDir() bool        { return i.loc.isFolder() }
func (i *info) Sys() any           { return store.Object{Path: i.loc.String(), ETag: i.etag} }

func (i *info) Mode() fs.FileMode {
	if i.IsDir() {
		return fs.ModeDir
	}
	return 0
}
