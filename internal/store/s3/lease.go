package s3

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"

	"tsthin/internal/store"
)

const (
	// leaseTerm is how long after its last renewal a lease expires, by the clock of the service.
	leaseTerm = time.Minute
	// renewalPeriod leaves time for several renewals to fail.
	renewalPeriod = 10 * time.Second
	// trustedTerm is how long after a renewal its holder still acts. The rest of the term is for requests under way.
	trustedTerm = 55 * time.Second
)

// lease is a run's claim to a folder. It is an object that names its holder, and is only ever written under a condition.
type lease struct {
	client *client
	loc    location
	holder string
	term   *term
	// tookOver says that the lease replaced an expired one, whose run may have left uploads behind.
	tookOver bool

	stop     chan struct{}
	renewing sync.WaitGroup

	// Once the lease is taken, only the goroutine that renews it uses these.
	writes    int       // goes into the content, so that each renewal changes the ETag
	etag      string    // empty while there is no lease to replace
	writtenAt time.Time // the stored lease is no older than this
}

// takeLease takes a lease and keeps renewing it. It returns store.ErrBusy if another run has a lease that has not expired.
// If it succeeds, the caller must call release in the end.
func takeLease(signal context.Context, c *client, loc location) (*lease, error) {
	l := &lease{client: c, loc: loc, holder: rand.Text(), stop: make(chan struct{})}
	ctx, cancel := withGrace(signal)
	defer cancel()
	err := l.write(ctx)
	if isConflict(err) {
		err = l.takeOver(ctx)
	}
	if err != nil {
		// A write whose reply was lost must not keep the next run out.
		if !errors.Is(err, store.ErrBusy) && !failureOf(err).wasRefused() {
			l.removeIfOwn(ctx)
		}
		return nil, err
	}
	l.term = newTerm(l.writtenAt)
	l.renewing.Go(l.keepRenewing)
	return l, nil
}

// isConflict reports that the condition of a write has failed, or that another such write is under way.
func isConflict(err error) bool {
	failed := failureOf(err)
	return failed.status == http.StatusPreconditionFailed || failed.status == http.StatusConflict || failed.code == codeNoKey
}

// write stores the lease, unless it has changed since this run saw it last.
func (l *lease) write(ctx context.Context) error {
	l.writes++
	content := fmt.Appendf(nil, "%s %d\n", l.holder, l.writes)
	return l.client.do(ctx, "lock", l.loc, func(api *sdk.Client) error {
		query := &sdk.PutObjectInput{
			Bucket: &l.loc.bucket, Key: &l.loc.key, Body: bytes.NewReader(content), ContentMD5: contentMD5(content),
		}
		if l.etag == "" {
			query.IfNoneMatch = aws.String("*")
		} else {
			query.IfMatch = aws.String(l.etag)
		}
		began := time.Now()
		reply, err := api.PutObject(ctx, query)
		if err == nil {
			l.etag = aws.ToString(reply.ETag)
			l.writtenAt = began
		}
		return err
	})
}

// storedLease is a lease as the service has it.
type storedLease struct {
	isOwn bool // it names this run, so the reply to a write was lost
	etag  string
	age   time.Duration
}

func (l *lease) read(ctx context.Context) (storedLease, error) {
	var stored storedLease
	err := l.client.do(ctx, "lock", l.loc, func(api *sdk.Client) (err error) {
		stored, err = l.readOnce(ctx, api)
		return err
	})
	return stored, err
}

func (l *lease) readOnce(ctx context.Context, api *sdk.Client) (storedLease, error) {
	reply, err := api.GetObject(ctx, &sdk.GetObjectInput{Bucket: &l.loc.bucket, Key: &l.loc.key})
	if err != nil {
		return storedLease{}, err
	}
	defer func() { _ = reply.Body.Close() }()
	holder, err := io.ReadAll(io.LimitReader(reply.Body, int64(len(l.holder))))
	if err != nil {
		return storedLease{}, errBodyCut
	}
	// The clock of this machine may be wrong.
	now, hasServerTime := awsmiddleware.GetServerTime(reply.ResultMetadata)
	if !hasServerTime {
		now = time.Now()
	}
	age := now.Sub(aws.ToTime(reply.LastModified))
	return storedLease{isOwn: string(holder) == l.holder, etag: aws.ToString(reply.ETag), age: age}, nil
}

// takeOver replaces a lease that has expired. Of several runs that try, the condition lets one through.
func (l *lease) takeOver(ctx context.Context) error {
	// The second round is for a write that got through, though its reply did not.
	for range 2 {
		stored, err := l.read(ctx)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return store.ErrBusy // Its holder has only just finished.
		case err != nil:
			return err
		case stored.isOwn:
			l.etag = stored.etag
			l.writtenAt = time.Now().Add(-stored.age - time.Second) // The service tells whole seconds.
			return nil
		case stored.age < leaseTerm:
			wait := (leaseTerm - max(stored.age, 0)).Round(time.Second)
			return fmt.Errorf("%w; if that run was killed, its lock ends in %d s", store.ErrBusy, wait/time.Second)
		}
		l.tookOver = true
		l.etag = stored.etag
		if err := l.write(ctx); !isConflict(err) {
			return err
		}
	}
	return store.ErrBusy
}

func (l *lease) keepRenewing() {
	ticker := time.NewTicker(renewalPeriod)
	defer ticker.Stop()
	for {
		select {
		case <-l.stop:
			return
		case <-ticker.C:
			l.renew()
		}
	}
}

// renew ignores a failure. If it keeps failing, the term ends.
func (l *lease) renew() {
	// By now the lease may have been taken over and released, and MinIO would let the write bring it back.
	if l.term.Err() != nil {
		return
	}
	// A request that hangs must not use up the term.
	ctx, cancel := context.WithTimeout(l.term, renewalPeriod)
	defer cancel()
	for isConflict(l.write(ctx)) {
		stored, err := l.read(ctx)
		switch {
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return
		case !stored.isOwn:
			l.term.end(errLeaseLost)
			return
		case stored.etag == l.etag:
			return // The lease is unchanged. The write has only collided with another run's attempt.
		}
		l.etag = stored.etag // An earlier write got through unnoticed.
	}
	l.term.extend(l.writtenAt)
}

// release ignores a failure, since the lease then expires by itself.
func (l *lease) release() {
	close(l.stop)
	l.renewing.Wait()
	// The deletion has no condition, so it must not come after the term.
	l.removeIfOwn(l.term)
}

// removeIfOwn deletes the lease if it names this run. It reads the lease before each attempt, since an attempt
// whose reply was lost may have deleted it, and another run may have taken it since.
func (l *lease) removeIfOwn(ctx context.Context) {
	_ = l.client.do(ctx, "lock", l.loc, func(api *sdk.Client) error {
		stored, err := l.readOnce(ctx, api)
		if err == nil && stored.isOwn && ctx.Err() == nil {
			_, err = api.DeleteObject(ctx, &sdk.DeleteObjectInput{Bucket: &l.loc.bucket, Key: &l.loc.key})
		}
		return err
	})
}
