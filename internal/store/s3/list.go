package s3

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/url"

	"tsthin/internal/store"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

// stat describes a path. The path is an object if describe finds one. Otherwise it is a folder, if hasKeys finds a key below it.
func stat(path string, describe func(location) (*info, error), hasKeys func(location) (bool, error)) (fs.FileInfo, error) {
	loc := parseLocation(path)
	if !loc.isFolder() {
		object, err := describe(loc)
		if err == nil {
			return object, nil
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	holdsAny, err := hasKeys(loc.asFolder())
	switch {
	case err != nil:
		return nil, pathErrorAt(loc, err)
	case !holdsAny && loc.key != "":
		return nil, pathError("stat", loc, errAbsent)
	}
	return folderInfo(loc.asFolder()), nil
}

// pathErrorAt makes an error name the user's path, and not that of the request which failed.
func pathErrorAt(loc location, err error) error {
	if failed, hasPath := errors.AsType[*fs.PathError](err); hasPath {
		return pathError(failed.Op, loc, failed.Err)
	}
	return err
}

func (c *client) head(ctx context.Context, loc location) (*info, error) {
	var object *info
	err := c.do(ctx, "stat", loc, func(api *sdk.Client) error {
		reply, err := api.HeadObject(ctx, &sdk.HeadObjectInput{Bucket: &loc.bucket, Key: &loc.key})
		if err == nil {
			object = objectInfo(loc, aws.ToInt64(reply.ContentLength), reply.LastModified, reply.ETag)
			object.uploadToken = reply.Metadata[uploadTokenKey]
		}
		return err
	})
	if status := failureOf(err).status; status == http.StatusForbidden || status == http.StatusBadRequest {
		// The reply to a HEAD has no body, so a GET is needed to learn why the service refuses.
		firstByte := download{from: loc, remaining: store.Span{End: 1}, out: io.Discard}
		return nil, cmp.Or(c.download(ctx, &firstByte), err)
	}
	return object, err
}

func (c *client) holdsAny(ctx context.Context, folder location) (bool, error) {
	page, err := c.listPage(ctx, folder, sdk.ListObjectsV2Input{MaxKeys: aws.Int32(1)})
	return err == nil && len(page.Contents) > 0, err
}

// depth is how far a listing goes.
type depth int

const (
	allKeys  depth = iota
	oneLevel       // the keys that have a slash after the prefix are only shown as their folder
)

// list visits what starts with a prefix.
func (c *client) list(ctx context.Context, prefix location, depth depth, visit func(*info)) error {
	var query sdk.ListObjectsV2Input
	if depth == oneLevel {
		query.Delimiter = aws.String("/")
	}
	for {
		page, err := c.listPage(ctx, prefix, query)
		if err != nil {
			return err
		}
		for _, object := range page.Contents {
			loc := prefix.withKey(plainKey(object.Key, page.EncodingType))
			visit(objectInfo(loc, aws.ToInt64(object.Size), object.LastModified, object.ETag))
		}
		for _, folder := range page.CommonPrefixes {
			visit(folderInfo(prefix.withKey(plainKey(folder.Prefix, page.EncodingType))))
		}
		if !aws.ToBool(page.IsTruncated) {
			return nil
		}
		if page.NextContinuationToken == nil {
			return pathError("list", prefix, errors.New("the service does not say how its listing goes on"))
		}
		query.ContinuationToken = page.NextContinuationToken
	}
}

func (c *client) listPage(ctx context.Context, prefix location, query sdk.ListObjectsV2Input) (*sdk.ListObjectsV2Output, error) {
	query.Bucket = &prefix.bucket
	query.Prefix = &prefix.key
	query.EncodingType = types.EncodingTypeUrl // XML cannot carry every character of a key.
	var page *sdk.ListObjectsV2Output
	err := c.do(ctx, "list", prefix, func(api *sdk.Client) (err error) {
		page, err = api.ListObjectsV2(ctx, &query)
		return err
	})
	return page, err
}

// plainKey undoes the encoding that a listing says it has used.
func plainKey(key *string, encoding types.EncodingType) string {
	if plain, err := url.QueryUnescape(aws.ToString(key)); err == nil && encoding == types.EncodingTypeUrl {
		return plain
	}
	return aws.ToString(key)
}
