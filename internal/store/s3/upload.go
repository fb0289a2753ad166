package s3

import (
	"bytes"
	"context"
	"fmt"

	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"
)

// upload sends a file while it is written. A file that fits in one part takes just one request, at its end.
// It is for one goroutine at a time.
type upload struct {
	store *Store
	to    location
	claim context.Context // ends when the run may no longer write there

	buffer    []byte     // what is not sent yet
	multipart *multipart // nil until a part is full, and once the upload has ended
	sending   *errgroup.Group
	partsCtx  context.Context // ends when a part has failed
	stopParts context.CancelFunc
}

func (u *upload) Write(data []byte) (int, error) {
	partSize := u.store.sendLimiter.partSize
	for remaining := data; len(remaining) > 0; {
		if len(u.buffer) == partSize {
			if err := u.sendFullPart(); err != nil {
				return 0, err
			}
		}
		n := min(len(remaining), partSize-len(u.buffer))
		if len(u.buffer)+n > cap(u.buffer) {
			// Small chunks must not each take a whole part, and the small steps of append would leave much garbage.
			u.buffer = append(make([]byte, 0, min(4*(len(u.buffer)+n), partSize)), u.buffer...)
		}
		u.buffer = append(u.buffer, remaining[:n]...)
		remaining = remaining[n:]
	}
	return len(data), nil
}

func (u *upload) sendFullPart() error {
	partSize := u.store.sendLimiter.partSize
	if u.multipart == nil {
		if err := u.begin(); err != nil {
			return err
		}
	}
	if len(u.multipart.parts) == maxParts-1 {
		const advice = "raise --memory, which makes the parts of an upload longer, or write chunks"
		return fmt.Errorf("it is longer than %s; %s", humanize.IBytes(uint64(partSize)*maxParts), advice)
	}
	u.sendPart(u.store.sendLimiter.acquire(u.buffer))
	u.buffer = make([]byte, 0, partSize)
	return context.Cause(u.partsCtx)
}

func (u *upload) begin() error {
	multipart, err := u.store.beginMultipart(u.claim, u.to)
	if err != nil {
		return err
	}
	u.multipart = multipart
	var ctx context.Context
	ctx, u.stopParts = context.WithCancel(u.store.ctx)
	u.sending, u.partsCtx = errgroup.WithContext(ctx)
	return nil
}

// sendPart sends the buffer in the background, and then calls release.
func (u *upload) sendPart(release func()) {
	data := u.buffer
	part := u.multipart.addPart()
	id := u.multipart.id
	u.sending.Go(func() error {
		defer release()
		return u.store.client.do(u.partsCtx, "write", u.to, func(api *sdk.Client) error {
			reply, err := api.UploadPart(u.partsCtx, &sdk.UploadPartInput{
				Bucket: &u.to.bucket, Key: &u.to.key, UploadId: id, PartNumber: part.PartNumber,
				Body: bytes.NewReader(data), ContentMD5: contentMD5(data),
			})
			if err == nil {
				part.ETag = reply.ETag
			}
			return err
		})
	})
}

// prepareFinish waits until there is room to send the last bytes. It returns a function that does the rest of the work,
// and that may run on another goroutine. That function finishes the sending, and makes the object appear
// unless ctx has ended. If it fails, nothing of the upload is left.
func (u *upload) prepareFinish(ctx context.Context) func() error {
	release := u.store.sendLimiter.acquire(u.buffer)
	if u.multipart == nil {
		return func() error {
			defer release()
			return u.putWhole(ctx)
		}
	}
	u.sendPart(release)
	return func() error {
		defer u.abort()
		if err := u.sending.Wait(); err != nil {
			return err
		}
		if err := u.multipart.complete(ctx); err != nil {
			return err
		}
		u.stopParts()
		u.multipart = nil
		return nil
	}
}

func (u *upload) putWhole(ctx context.Context) error {
	return u.store.client.do(ctx, "write", u.to, func(api *sdk.Client) error {
		_, err := api.PutObject(ctx, &sdk.PutObjectInput{
			Bucket: &u.to.bucket, Key: &u.to.key, Body: bytes.NewReader(u.buffer), ContentMD5: contentMD5(u.buffer),
		})
		return err
	})
}

// abort drops all that was written. The upload may then start anew.
func (u *upload) abort() {
	u.buffer = nil
	if u.multipart == nil {
		return
	}
	u.stopParts()
	_ = u.sending.Wait() // A part that is still on its way could be stored after the abort.
	u.multipart.abort()
	u.multipart = nil
}
