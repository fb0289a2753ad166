package s3

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"tsthin/internal/spill"
	"tsthin/internal/store"
	"tsthin/internal/store/s3/s3test"
)

// service carries out the request that an interceptor was given.
type service = func() *httptest.ResponseRecorder

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func wantError(t *testing.T, err error, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want an error with %q", err, text)
		}
	}
}

// newStore has the least budget, and so the smallest pieces and parts.
func newStore(t *testing.T) *Store { return New(t.Context(), &spill.Budget{Limit: 16 << 20}, false) }

func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return string(data)
}

func open(s *Store, path string, access store.Access) store.Reader {
	return must(s.Pin(path, must(s.Stat(path)), 0).Open(access))
}

// traffic counts the requests to a bucket from now on, and the bytes of their replies.
type traffic struct{ requests, bytes atomic.Int64 }

func watch(bucket *s3test.Bucket) *traffic {
	seen := new(traffic)
	bucket.Intercept(func(w http.ResponseWriter, _ *http.Request, pass service) {
		reply := pass()
		seen.requests.Add(1)
		seen.bytes.Add(int64(reply.Body.Len()))
		s3test.Send(w, reply)
	})
	return seen
}

// loseFirstReplies carries out each kind of request, but cuts the connection the first time that it comes.
func loseFirstReplies(bucket *s3test.Bucket) {
	var seen sync.Map
	bucket.Intercept(func(w http.ResponseWriter, r *http.Request, pass service) {
		kind := fmt.Sprint(r.Method, r.URL.Path, slices.Sorted(maps.Keys(r.URL.Query())), r.Header.Get("If-Match") != "")
		reply := pass()
		if _, isRepeated := seen.LoadOrStore(kind, true); !isRepeated {
			s3test.Cut(w, reply)
		}
		s3test.Send(w, reply)
	})
}
