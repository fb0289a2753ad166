package s3

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"

	"tsthin/internal/store"
)

// minProgress is how much of a body must arrive before it is cut, for the rest of it to get a new set of attempts.
const minProgress = 4 << 10

var (
	errOtherVersion = errors.New("the object has another ETag")
	errOtherRange   = errors.New("the service does not send the range that was asked for")
)

// download is a copy of some bytes of an object, which can be resumed.
type download struct {
	from      location
	remaining store.Span // the bytes still to copy; if it is empty at the start, the whole object is wanted
	out       io.Writer  // must not fail
	// version is the version of the object that is wanted. If it is nil at the start, the first reply sets it.
	version *info

	isReplaced bool // the last reply was of another version
}

func (c *client) download(ctx context.Context, d *download) error {
	for {
		err := c.do(ctx, "read", d.from, func(api *sdk.Client) error { return d.advance(ctx, api) })
		failed := failureOf(err)
		switch {
		case d.isReplaced, failed.status == http.StatusPreconditionFailed:
			return store.Changed(d.from.String(), "replaced")
		case failed.code == codeNoKey && d.version != nil:
			return store.Changed(d.from.String(), "deleted")
		case err != nil || d.remaining.Len() == 0:
			return err
		}
	}
}

// advance makes one request. A body that is cut counts as a success if enough of it has come.
func (d *download) advance(ctx context.Context, api *sdk.Client) error {
	query := &sdk.GetObjectInput{Bucket: &d.from.bucket, Key: &d.from.key}
	if d.remaining.Len() > 0 {
		query.Range = aws.String(fmt.Sprintf("bytes=%d-%d", d.remaining.Start, d.remaining.End-1))
	}
	if d.version != nil && d.version.etag != "" {
		query.IfMatch = &d.version.etag
	}
	reply, err := api.GetObject(ctx, query)
	if err != nil {
		return err
	}
	defer func() { _ = reply.Body.Close() }()
	if d.version == nil {
		err = d.adoptVersion(reply)
	} else {
		err = d.checkReply(reply)
	}
	if err != nil {
		return err
	}
	copied, err := io.CopyN(d.out, reply.Body, d.remaining.Len())
	d.remaining.Start += copied
	if err == nil || copied >= minProgress {
		return nil
	}
	return fmt.Errorf("%w: %w", errBodyCut, err)
}

// adoptVersion learns the object's ETag and size from the first reply. The download must start at the first byte.
func (d *download) adoptVersion(reply *sdk.GetObjectOutput) error {
	size := aws.ToInt64(reply.ContentLength)
	isSizeKnown := reply.ContentLength != nil
	if _, total, isPart := strings.Cut(aws.ToString(reply.ContentRange), "/"); isPart {
		var err error
		size, err = strconv.ParseInt(total, 10, 64)
		isSizeKnown = err == nil
	}
	if !isSizeKnown {
		return errors.New("the service does not tell the size of the object")
	}
	d.version = objectInfo(d.from, size, reply.LastModified, reply.ETag)
	d.remaining.End = min(cmp.Or(d.remaining.End, size), size)
	return nil
}

// checkReply fails for a reply with another ETag or range than was asked for, since not every service heeds those headers.
func (d *download) checkReply(reply *sdk.GetObjectOutput) error {
	wanted := strings.Trim(d.version.etag, `"`)
	d.isReplaced = wanted != "" && reply.ETag != nil && strings.Trim(*reply.ETag, `"`) != wanted
	if d.isReplaced {
		return errOtherVersion
	}
	if d.remaining.Start > 0 && !strings.HasPrefix(aws.ToString(reply.ContentRange), fmt.Sprintf("bytes %d-", d.remaining.Start)) {
		return errOtherRange
	}
	return nil
}
