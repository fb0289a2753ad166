package s3

import (
	"context"
	"crypto/rand"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

const (
	// maxParts is the service's limit for one object.
	maxParts = 10_000
	// uploadTokenKey is the metadata key for an upload's random token. The token tells whether an object came from that upload.
	uploadTokenKey = "tsthin-upload"
)

// multipart is an upload that the service has begun. It must end with complete or abort, or the service keeps its parts.
type multipart struct {
	signal context.Context // ends when the process gets a signal
	client *client
	to     location
	id     *string
	token  string
	parts  []*types.CompletedPart
}

// beginMultipart does nothing once claim has ended, since the key may then be another run's.
func (s *Store) beginMultipart(claim context.Context, to location) (*multipart, error) {
	if claim.Err() != nil {
		return nil, context.Cause(claim)
	}
	m := &multipart{signal: s.ctx, client: s.client, to: to, token: rand.Text()}
	ctx, cancel := withGrace(s.ctx)
	defer cancel()
	attempts := 0
	err := s.client.do(ctx, "write", to, func(api *sdk.Client) error {
		attempts++
		metadata := map[string]string{uploadTokenKey: m.token}
		query := &sdk.CreateMultipartUploadInput{Bucket: &to.bucket, Key: &to.key, Metadata: metadata}
		reply, err := api.CreateMultipartUpload(ctx, query)
		if err == nil {
			m.id = reply.UploadId
		}
		return err
	})
	// An attempt whose reply was lost has begun an upload too.
	mayHaveStrays := attempts > 1 || err != nil && !failureOf(err).wasRefused()
	if mayHaveStrays && claim.Err() == nil {
		s.client.abortUploadsOf(ctx, to, m.id)
	}
	return m, err
}

// addPart returns the next part, whose ETag the caller has to set.
func (m *multipart) addPart() *types.CompletedPart {
	part := &types.CompletedPart{PartNumber: aws.Int32(int32(len(m.parts) + 1))}
	m.parts = append(m.parts, part)
	return part
}

func (m *multipart) complete(ctx context.Context) error {
	var whole types.CompletedMultipartUpload
	for _, part := range m.parts {
		whole.Parts = append(whole.Parts, *part)
	}
	err := m.client.do(ctx, "write", m.to, func(api *sdk.Client) error {
		query := &sdk.CompleteMultipartUploadInput{Bucket: &m.to.bucket, Key: &m.to.key, UploadId: m.id, MultipartUpload: &whole}
		_, err := api.CompleteMultipartUpload(ctx, query)
		return err
	})
	if err == nil {
		return nil
	}
	// An attempt whose reply was lost may have completed the upload.
	if object, headErr := m.client.head(ctx, m.to); headErr == nil && object.uploadToken == m.token {
		return nil
	}
	return err
}

func (m *multipart) abort() {
	ctx, cancel := withGrace(m.signal)
	defer cancel()
	m.client.abortUpload(ctx, m.to, m.id)
}

// abortUpload ignores a failure, since the next run to that path aborts what is left.
func (c *client) abortUpload(ctx context.Context, loc location, id *string) {
	_ = c.do(ctx, "write", loc, func(api *sdk.Client) error {
		_, err := api.AbortMultipartUpload(ctx, &sdk.AbortMultipartUploadInput{Bucket: &loc.bucket, Key: &loc.key, UploadId: id})
		return err
	})
}

// abortUploadsOf aborts the unfinished uploads of one key, except for the one with sparedID, which may be nil.
func (c *client) abortUploadsOf(ctx context.Context, loc location, sparedID *string) {
	c.abortUploads(ctx, loc, func(key, id string) bool { return key == loc.key && id != aws.ToString(sparedID) })
}

// abortUploads aborts the unfinished uploads below a prefix for which isChosen is true.
// It ignores a failure, since a run may well be allowed to write, and not to list the uploads.
func (c *client) abortUploads(ctx context.Context, prefix location, isChosen func(key, id string) bool) {
	query := sdk.ListMultipartUploadsInput{Bucket: &prefix.bucket, Prefix: &prefix.key}
	for {
		var page *sdk.ListMultipartUploadsOutput
		err := c.do(ctx, "list", prefix, func(api *sdk.Client) (err error) {
			page, err = api.ListMultipartUploads(ctx, &query)
			return err
		})
		if err != nil {
			return
		}
		for _, upload := range page.Uploads {
			if key := aws.ToString(upload.Key); isChosen(key, aws.ToString(upload.UploadId)) {
				c.abortUpload(ctx, prefix.withKey(key), upload.UploadId)
			}
		}
		if !aws.ToBool(page.IsTruncated) || len(page.Uploads) == 0 {
			return
		}
		query.KeyMarker = page.NextKeyMarker
		query.UploadIdMarker = page.NextUploadIdMarker
	}
}
