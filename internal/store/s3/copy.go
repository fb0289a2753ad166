package s3

import (
	"context"
	"fmt"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/encoding/httpbinding"
)

// copyPartSize is the length of the parts in which a large object is copied.
const copyPartSize = 512 << 20

// copy copies an object within the service.
func (s *Store) copy(ctx context.Context, from, to location) error {
	source := aws.String(httpbinding.EscapePath(from.bucket+"/"+from.key, false))
	err := s.client.do(ctx, "copy", to, func(api *sdk.Client) error {
		_, err := api.CopyObject(ctx, &sdk.CopyObjectInput{Bucket: &to.bucket, Key: &to.key, CopySource: source})
		return err
	})
	// The service answers Bad Request for an object of more than 5 GiB, which has to be copied in parts.
	if failureOf(err).status != http.StatusBadRequest {
		return err
	}
	object, headErr := s.client.head(ctx, from)
	if headErr != nil || object.size <= minPartSize {
		return err
	}
	return s.copyInParts(ctx, source, object.size, to)
}

func (s *Store) copyInParts(ctx context.Context, source *string, size int64, to location) error {
	upload, err := s.beginMultipart(ctx, to)
	if err != nil {
		return err
	}
	for start := int64(0); start < size && err == nil; start += copyPartSize {
		part := upload.addPart()
		span := fmt.Sprintf("bytes=%d-%d", start, min(start+copyPartSize, size)-1)
		err = s.client.do(ctx, "copy", to, func(api *sdk.Client) error {
			reply, err := api.UploadPartCopy(ctx, &sdk.UploadPartCopyInput{
				Bucket: &to.bucket, Key: &to.key, UploadId: upload.id, PartNumber: part.PartNumber,
				CopySource: source, CopySourceRange: &span,
			})
			if err == nil && reply.CopyPartResult != nil {
				part.ETag = reply.CopyPartResult.ETag
			}
			return err
		})
	}
	if err == nil {
		err = upload.complete(ctx)
	}
	if err != nil {
		upload.abort()
	}
	return err
}
