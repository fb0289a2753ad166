package s3test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
)

// Bucket is a bucket that starts empty. Its methods may be called concurrently, and end the test if they fail.
type Bucket struct {
	URL string // ends in a slash

	t           testing.TB
	server      *server
	name        string
	interceptor atomic.Pointer[Interceptor]
	clockAhead  atomic.Int64 // a time.Duration
}

// Interceptor answers a request in the service's place. pass has the service carry it out, and returns its reply.
type Interceptor func(w http.ResponseWriter, r *http.Request, pass func() *httptest.ResponseRecorder)

// NewBucket also points the AWS settings of this process at the server.
func NewBucket(t testing.TB) *Bucket {
	t.Helper()
	name := "test-" + strings.ToLower(rand.Text())
	b := &Bucket{URL: "s3://" + name + "/", t: t, server: sharedServer(), name: name}
	_, err := b.server.direct.CreateBucket(t.Context(), &sdk.CreateBucketInput{Bucket: &name})
	b.must(err)
	b.server.buckets.Store(name, b)
	return b
}

func (b *Bucket) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

// Environment returns the AWS settings for another process.
func (b *Bucket) Environment() []string { return b.server.environment }

// Put stores an object.
func (b *Bucket) Put(key, content string) {
	b.t.Helper()
	query := &sdk.PutObjectInput{Bucket: &b.name, Key: &key, Body: strings.NewReader(content)}
	_, err := b.server.direct.PutObject(b.t.Context(), query)
	b.must(err)
}

// Objects returns the content of each object below a prefix, by its key without the prefix.
func (b *Bucket) Objects(prefix string) map[string]string {
	b.t.Helper()
	objects := map[string]string{}
	pages := sdk.NewListObjectsV2Paginator(b.server.direct, &sdk.ListObjectsV2Input{Bucket: &b.name, Prefix: &prefix})
	for pages.HasMorePages() {
		page, err := pages.NextPage(b.t.Context())
		b.must(err)
		for _, object := range page.Contents {
			reply, err := b.server.direct.GetObject(b.t.Context(), &sdk.GetObjectInput{Bucket: &b.name, Key: object.Key})
			b.must(err)
			content, err := io.ReadAll(reply.Body)
			b.must(errors.Join(err, reply.Body.Close()))
			objects[strings.TrimPrefix(*object.Key, prefix)] = string(content)
		}
	}
	return objects
}

// Uploads counts the uploads of a key that are neither completed nor aborted.
func (b *Bucket) Uploads(key string) int {
	b.t.Helper()
	page, err := b.server.direct.ListMultipartUploads(b.t.Context(), &sdk.ListMultipartUploadsInput{Bucket: &b.name, Prefix: &key})
	// The in-process server gives this error for a bucket that has never had an upload.
	if reason, hasReason := errors.AsType[smithy.APIError](err); hasReason && reason.ErrorCode() == "NoSuchUpload" {
		return 0
	}
	b.must(err)
	return len(page.Uploads)
}

// Intercept hands the bucket's requests to an interceptor from now on, or to the service again if interceptor is nil.
func (b *Bucket) Intercept(interceptor Interceptor) { b.interceptor.Store(&interceptor) }

// SetClockAhead makes the service's replies tell a later time, so that its objects seem older.
func (b *Bucket) SetClockAhead(by time.Duration) { b.clockAhead.Store(int64(by)) }

func (b *Bucket) serve(w http.ResponseWriter, r *http.Request) {
	pass := func() *httptest.ResponseRecorder {
		reply := httptest.NewRecorder()
		b.server.service.ServeHTTP(reply, r)
		reply.Header().Set("Date", time.Now().Add(time.Duration(b.clockAhead.Load())).UTC().Format(http.TimeFormat))
		return reply
	}
	if interceptor := b.interceptor.Load(); interceptor != nil && *interceptor != nil {
		(*interceptor)(w, r, pass)
		return
	}
	Send(w, pass())
}

// Send passes a reply on.
func Send(w http.ResponseWriter, reply *httptest.ResponseRecorder) {
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = w.Write(reply.Body.Bytes()) // The client may have gone.
}

// Cut sends the first half of a reply's body, and then closes the connection.
func Cut(w http.ResponseWriter, reply *httptest.ResponseRecorder) {
	if half := reply.Body.Len() / 2; half > 0 {
		reply.Body.Truncate(half)
		Send(w, reply)
		_ = http.NewResponseController(w).Flush()
	}
	panic(http.ErrAbortHandler)
}

// Refuse answers with an error of the service.
func Refuse(w http.ResponseWriter, r *http.Request, status int, code, message string) {
	_, _ = io.Copy(io.Discard, r.Body) // Otherwise the client might see a closed connection instead.
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%s</Message></Error>", code, message)
}
