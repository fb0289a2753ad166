package s3

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"

	"tsthin/internal/store"
)

// leastHeadway is how much of a cut body must have come for the rest to get a new set of attempts.
const leastHeadway = 4 << 10

var (
	errOtherVersion = errors.New("the object has another ETag")
	errOtherRange   = errors.New("the service does not send the range that was asked for")
)

// download is a copy of some bytes of an object, which can be resumed.
type download struct {
	from location
	// If rest is empty at the start, the whole object is wanted. The first reply then sets it, and etag too.
	rest store.Span
	etag string
	out  io.Writer // must not fail

	isReplaced bool // the last reply was of another version
}

func (c *client) download(ctx context.Context, d *download) error {
	for {
		err := c.do(ctx, "read", d.from, func(api *sdk.Client) error { return d.advance(ctx, api) })
		failed := failureOf(err)
		switch {
		case d.isReplaced, failed.status == http.StatusPreconditionFailed:
			return store.Changed(d.from.String(), "replaced")
		case failed.code == codeNoKey && d.etag != "":
			return store.Changed(d.from.String(), "deleted")
		case err != nil || d.rest.Len() == 0:
			return err
		}
	}
}

// advance makes one request. A body that is cut counts as a success if enough of it has come.
func (d *download) advance(ctx context.Context, api *sdk.Client) error {
	query := &sdk.GetObjectInput{Bucket: &d.from.bucket, Key: &d.from.key}
	isRanged := d.rest.Len() > 0
	if isRanged {
		query.Range = aws.String(fmt.Sprintf("bytes=%d-%d", d.rest.Start, d.rest.End-1))
	}
	if d.etag != "" {
		query.IfMatch = aws.String(d.etag)
	}
	reply, err := api.GetObject(ctx, query)
	if err != nil {
		return err
	}
	defer func() { _ = reply.Body.Close() }()
	if !isRanged {
		return d.copyWhole(reply)
	}
	// Not every service heeds the conditions of a request.
	d.isReplaced = d.etag != "" && reply.ETag != nil && strings.Trim(*reply.ETag, `"`) != strings.Trim(d.etag, `"`)
	if d.isReplaced {
		return errOtherVersion
	}
	if d.rest.Start > 0 && !strings.HasPrefix(aws.ToString(reply.ContentRange), fmt.Sprintf("bytes %d-", d.rest.Start)) {
		return errOtherRange
	}
	return d.copyRest(reply.Body)
}

func (d *download) copyWhole(reply *sdk.GetObjectOutput) error {
	if reply.ContentLength == nil {
		return errors.New("the service does not tell the size of the object")
	}
	d.etag = aws.ToString(reply.ETag)
	d.rest = store.Span{End: *reply.ContentLength}
	return d.copyRest(reply.Body)
}

func (d *download) copyRest(body io.Reader) error {
	copied, err := io.CopyN(d.out, body, d.rest.Len())
	d.rest.Start += copied
	if err == nil || copied >= leastHeadway {
		return nil
	}
	return fmt.Errorf("%w: %w", errCut, err)
}
