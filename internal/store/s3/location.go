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

func locate(path string) location {
	bucket, key, _ := strings.Cut(strings.TrimPrefix(path, store.Scheme), "/")
	return location{bucket: bucket, key: key}
}

func (l location) String() string { return store.Scheme + l.bucket + "/" + l.key }

// isFolder reports a whole bucket, or a key that ends in a slash.
func (l location) isFolder() bool { return l.key == "" || strings.HasSuffix(l.key, "/") }

func (l location) asFolder() location { return locate(store.WithSeparator(l.String())) }

func (l location) withKey(key string) location { return location{bucket: l.bucket, key: key} }

func (l location) plus(text string) location { return l.withKey(l.key + text) }

// info describes an object or a folder. It implements fs.FileInfo.
type info struct {
	at       location
	name     string // within its folder
	size     int64
	modified time.Time
	etag     string
	upload   string // the value of uploadMark, which only a HEAD request tells
}

func objectInfo(at location, size int64, modified *time.Time, etag *string) *info {
	return &info{at: at, name: path.Base(at.key), size: size, modified: aws.ToTime(modified), etag: aws.ToString(etag)}
}

func folderInfo(folder location) *info { return &info{at: folder, name: path.Base(folder.String())} }

func (i *info) Name() string       { return i.name }
func (i *info) Size() int64        { return i.size }
func (i *info) ModTime() time.Time { return i.modified }
func (i *info) IsDir() bool        { return i.at.isFolder() }
func (i *info) Sys() any           { return store.Object{Path: i.at.String(), ETag: i.etag} }

func (i *info) Mode() fs.FileMode {
	if i.IsDir() {
		return fs.ModeDir
	}
	return 0
}
