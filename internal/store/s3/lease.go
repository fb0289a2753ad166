package s3

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"

	"tsthin/internal/store"
)

const (
	// leaseTerm is how long after its last renewal a lease is dead, by the clock of the service.
	leaseTerm = time.Minute
	// renewalPeriod leaves time for several renewals to fail.
	renewalPeriod = 10 * time.Second
	// trustedTerm is how long after a renewal its holder acts without asking. The rest of the term is for requests under way.
	trustedTerm = 30 * time.Second
)

var errLeaseLost = errors.New("this run has stalled for a minute, and another tsthin has taken over")

// lease is a run's claim to a folder. It is an object that names its holder, and is only ever written under a condition.
// Its methods may be called concurrently.
type lease struct {
	ctx    context.Context
	client *client
	at     location
	holder string
	// tookOver says that the run before has died, and so may have left uploads behind.
	tookOver bool

	stop     chan struct{}
	renewing sync.WaitGroup

	mutex   sync.Mutex // guards the rest
	writes  int        // goes into the content, so that each renewal changes the ETag
	etag    string     // empty while there is no lease to replace
	renewed time.Time  // when the last write that succeeded was begun
	isLost  bool
}

// takeLease returns store.ErrBusy if a living run has it. If it succeeds, the caller must call release in the end.
func takeLease(ctx context.Context, c *client, at location) (*lease, error) {
	l := &lease{ctx: ctx, client: c, at: at, holder: rand.Text(), stop: make(chan struct{})}
	err := l.write(ctx)
	if isTaken(err) {
		err = l.takeOver()
	}
	if err != nil {
		// A write whose reply was lost must not keep the next run out.
		if !errors.Is(err, store.ErrBusy) && !failureOf(err).wasRefused() {
			l.removeIfOwn()
		}
		return nil, err
	}
	l.renewing.Go(l.keepRenewing)
	return l, nil
}

// isTaken reports that the condition of a write has failed, or that another such write is under way.
func isTaken(err error) bool {
	failed := failureOf(err)
	return failed.status == http.StatusPreconditionFailed || failed.status == http.StatusConflict || failed.code == codeNoKey
}

// write stores the lease, unless it has changed since this run saw it last.
func (l *lease) write(ctx context.Context) error {
	began := time.Now()
	l.writes++
	content := fmt.Sprintf("%s %d\n", l.holder, l.writes)
	return l.client.do(ctx, "lock", l.at, func(api *sdk.Client) error {
		query := &sdk.PutObjectInput{Bucket: &l.at.bucket, Key: &l.at.key, Body: strings.NewReader(content)}
		if l.etag == "" {
			query.IfNoneMatch = aws.String("*")
		} else {
			query.IfMatch = aws.String(l.etag)
		}
		reply, err := api.PutObject(ctx, query)
		if err == nil {
			l.etag = aws.ToString(reply.ETag)
			l.renewed = began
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
	err := l.client.do(ctx, "lock", l.at, func(api *sdk.Client) error {
		reply, err := api.GetObject(ctx, &sdk.GetObjectInput{Bucket: &l.at.bucket, Key: &l.at.key})
		if err != nil {
			return err
		}
		defer func() { _ = reply.Body.Close() }()
		content, err := io.ReadAll(io.LimitReader(reply.Body, int64(len(l.holder))))
		if err != nil {
			return errCut
		}
		// The clock of this machine may be wrong.
		now, isTold := awsmiddleware.GetServerTime(reply.ResultMetadata)
		if !isTold {
			now = time.Now()
		}
		stored.isOwn = string(content) == l.holder
		stored.etag = aws.ToString(reply.ETag)
		stored.age = now.Sub(aws.ToTime(reply.LastModified))
		return nil
	})
	return stored, err
}

// takeOver replaces a lease that is dead. Of several runs that try, the condition lets one through.
func (l *lease) takeOver() error {
	// The second round is for a write that got through, though its reply did not.
	for range 2 {
		stored, err := l.read(l.ctx)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return store.ErrBusy // Its holder has only just finished.
		case err != nil:
			return err
		case stored.isOwn:
			l.etag = stored.etag
			return nil
		case stored.age < leaseTerm:
			wait := (leaseTerm - max(stored.age, 0)).Round(time.Second)
			return fmt.Errorf("%w; if that run was killed, its lock ends in %d s", store.ErrBusy, wait/time.Second)
		}
		l.tookOver = true
		l.etag = stored.etag
		if err := l.write(l.ctx); !isTaken(err) {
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
			// A request that hangs must not use up the term.
			ctx, cancel := context.WithTimeout(l.ctx, renewalPeriod)
			_ = l.renewIfOlder(ctx, 0) // If it keeps failing, check says so.
			cancel()
		}
	}
}

// check fails unless the run still has the folder to itself. It comes before every change there.
func (l *lease) check() error { return l.renewIfOlder(l.ctx, trustedTerm) }

func (l *lease) renewIfOlder(ctx context.Context, age time.Duration) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	// The monotonic clock stands still while the machine sleeps, and the other one may be set back.
	elapsed := max(time.Since(l.renewed), time.Since(l.renewed.Round(0)))
	for !l.isLost && elapsed >= age {
		err := l.write(ctx)
		if !isTaken(err) {
			return err
		}
		stored, err := l.read(ctx)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		// Trying again helps only if an earlier write got through unnoticed.
		l.isLost = !stored.isOwn || stored.etag == l.etag
		l.etag = stored.etag
	}
	if l.isLost {
		return errLeaseLost
	}
	return nil
}

// release ignores a failure, since the lease then dies by itself.
func (l *lease) release() {
	close(l.stop)
	l.renewing.Wait()
	l.removeIfOwn()
}

func (l *lease) removeIfOwn() {
	if stored, err := l.read(l.ctx); err == nil && stored.isOwn {
		_ = l.client.remove(l.ctx, l.at)
	}
}
