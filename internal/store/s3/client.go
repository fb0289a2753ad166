package s3

import (
	"cmp"
	"context"
	"crypto/md5"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"sync"
	"time"

	"tsthin/internal/store"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"
)

const (
	// defaultAttempts is how often a request is tried, unless the AWS settings say otherwise.
	defaultAttempts = 10
	// The pause before another attempt is random. Its bound doubles, from firstPause up to maxPause.
	firstPause = 100 * time.Millisecond
	maxPause   = 5 * time.Second
	// idleTimeout ends a connection on which no byte moves in either direction.
	idleTimeout = time.Minute
	// gracePeriod is how long a request under withGrace may go on after a signal.
	gracePeriod = 10 * time.Second
	// defaultRegion serves until the service names the bucket's own.
	defaultRegion = "us-east-1"
)

// client sends requests. Its methods may be called concurrently.
type client struct {
	settings func() (aws.Config, error) // loads them once

	mutex   sync.Mutex
	buckets map[string]*sdk.Client // each for the region of its bucket
}

func newClient(ctx context.Context, isAnonymous bool) *client {
	load := func() (aws.Config, error) { return loadSettings(ctx, isAnonymous) }
	return &client{settings: sync.OnceValues(load), buckets: map[string]*sdk.Client{}}
}

// loadSettings also finds the credentials, so that their absence is reported as such, and only once.
func loadSettings(ctx context.Context, isAnonymous bool) (aws.Config, error) {
	options := []func(*config.LoadOptions) error{
		config.WithDefaultRegion(defaultRegion),
		config.WithLogger(logging.Nop{}),
		config.WithHTTPClient(awshttp.NewBuildableClient().WithTransportOptions(tuneTransport)),
	}
	if isAnonymous {
		options = append(options, config.WithCredentialsProvider(aws.AnonymousCredentials{}))
	}
	settings, err := config.LoadDefaultConfig(ctx, options...)
	if err != nil {
		return settings, fmt.Errorf("the AWS settings cannot be used: %v", err) //nolint:errorlint // No path is missing.
	}
	if isAnonymous {
		return settings, nil
	}
	if _, err := settings.Credentials.Retrieve(ctx); err != nil {
		return settings, noCredentials(err)
	}
	return settings, nil
}

func tuneTransport(transport *http.Transport) {
	transport.MaxIdleConns = 2 * maxRequests
	transport.MaxIdleConnsPerHost = 2 * maxRequests
	dial := transport.DialContext
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return watchedConn{Conn: conn}, nil
	}
}

// watchedConn fails after idleTimeout. The SDK's own read timeout would also end an upload that is merely slow.
type watchedConn struct{ net.Conn }

func (c watchedConn) Read(data []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(idleTimeout)) // If the connection is closed, the read says so.
	return c.Conn.Read(data)
}

func (c watchedConn) Write(data []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(idleTimeout))
	return c.Conn.Write(data)
}

// apiFor returns the SDK's client for a bucket. If region is not empty, it first replaces that client with one for the region.
func (c *client) apiFor(settings aws.Config, bucket, region string) *sdk.Client {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.buckets[bucket] == nil || region != "" {
		c.buckets[bucket] = sdk.NewFromConfig(settings, func(o *sdk.Options) {
			o.Region = cmp.Or(region, o.Region)
			// Other services than AWS seldom have a host name for each bucket, and not all know its newer checksums.
			o.UsePathStyle = o.BaseEndpoint != nil
			o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
			o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
			// The SDK would not try again when a body is cut short, so all attempts are made in client.do.
			o.Retryer = aws.NopRetryer{}
			o.RetryMaxAttempts = 0
		})
	}
	return c.buckets[bucket]
}

// do calls request until it succeeds, fails for good, or has had all its attempts.
// Its error is that of ctx, or an fs.PathError, which holds a *failure if a request was made.
func (c *client) do(ctx context.Context, operation string, loc location, request func(*sdk.Client) error) error {
	if err := store.CheckURL(loc.String()); err != nil {
		return err
	}
	settings, err := c.settings()
	if err != nil {
		return pathError(operation, loc, err)
	}
	api := c.apiFor(settings, loc.bucket, "")
	hasSwitchedRegion := false
	for attempt := 1; ; attempt++ {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		err := request(api)
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if region := regionOf(err); region != "" && region != api.Options().Region && !hasSwitchedRegion {
			api = c.apiFor(settings, loc.bucket, region)
			hasSwitchedRegion = true
			continue
		}
		if !isTransient(err) || attempt >= cmp.Or(settings.RetryMaxAttempts, defaultAttempts) {
			return pathError(operation, loc, newFailure(err, attempt, secretsOf(ctx, settings)))
		}
		select {
		case <-time.After(rand.N(min(firstPause<<min(attempt-1, 16), maxPause))):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// withGrace returns the context for a request that should not be broken off, since its outcome would then be unknown.
// It ends a while after signal does, so that a service that has fallen silent cannot keep the run from ending.
func withGrace(signal context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(signal))
	stop := context.AfterFunc(signal, func() { time.AfterFunc(gracePeriod, cancel) })
	return ctx, func() {
		stop()
		cancel()
	}
}

// contentMD5 returns the Content-MD5 of a body. Every service checks it, and a bucket with Object Lock demands it.
func contentMD5(body []byte) *string {
	sum := md5.Sum(body)
	return aws.String(base64.StdEncoding.EncodeToString(sum[:]))
}
