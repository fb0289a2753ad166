// Package s3test gives a test a bucket of its own, on loopback, and lets it tamper with the requests to that bucket.
//
// The server runs in the test's process. If TSTHIN_TEST_S3 names a real server, the requests are passed on to it.
// scripts/with-minio sets that variable.
package s3test

import (
	"cmp"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
)

// server is shared by all tests of a process, since the AWS settings are in its environment.
type server struct {
	service     http.Handler
	direct      *sdk.Client // goes around the buckets' interceptors
	environment []string
	buckets     sync.Map // of *Bucket, by name
}

// IsReal reports whether the server is a real one, which checks signatures and has every operation.
func IsReal() bool { return os.Getenv("TSTHIN_TEST_S3") != "" }

var sharedServer = sync.OnceValue(func() *server {
	s := &server{service: gofakes3.New(s3mem.New()).Server()}
	key, secret := "tsthin-test", "not-a-real-secret"
	if IsReal() {
		s.service = proxyTo(os.Getenv("TSTHIN_TEST_S3"))
		key = cmp.Or(os.Getenv("AWS_ACCESS_KEY_ID"), key)
		secret = cmp.Or(os.Getenv("AWS_SECRET_ACCESS_KEY"), secret)
	}
	s.direct = sdk.New(sdk.Options{
		Region:       "us-east-1",
		BaseEndpoint: aws.String(httptest.NewServer(s.service).URL),
		UsePathStyle: true,
		Credentials:  credentials.NewStaticCredentialsProvider(key, secret, ""),
	})
	s.environment = []string{
		"AWS_ACCESS_KEY_ID=" + key,
		"AWS_SECRET_ACCESS_KEY=" + secret,
		"AWS_REGION=us-east-1",
		"AWS_ENDPOINT_URL=" + httptest.NewServer(s).URL,
		"AWS_EC2_METADATA_DISABLED=true",
		"AWS_CONFIG_FILE=" + os.DevNull,
		"AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
	}
	replaceSettings(s.environment)
	return s
})

func proxyTo(endpoint string) http.Handler {
	target, err := url.Parse(endpoint)
	if err != nil {
		panic(err)
	}
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport = &http.Transport{MaxIdleConnsPerHost: 256}
	proxy.ErrorLog = log.New(io.Discard, "", 0) // Tests break off requests on purpose.
	return proxy
}

// replaceSettings also drops the developer's own AWS settings, so that no test can reach any other address.
func replaceSettings(environment []string) {
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "AWS_") {
			_ = os.Unsetenv(name)
		}
	}
	for _, setting := range environment {
		name, value, _ := strings.Cut(setting, "=")
		_ = os.Setenv(name, value)
	}
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	found, _ := s.buckets.Load(name)
	if bucket, isKnown := found.(*Bucket); isKnown {
		bucket.serve(w, r)
		return
	}
	s.service.ServeHTTP(w, r)
}
