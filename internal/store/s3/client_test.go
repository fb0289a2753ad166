package s3

import (
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"tsthin/internal/spill"
	"tsthin/internal/store"
	"tsthin/internal/store/s3/s3test"
)

func TestS3AttemptsAreBounded(t *testing.T) {
	bucket := s3test.NewBucket(t)
	t.Setenv("AWS_MAX_ATTEMPTS", "3")
	for status, want := range map[int]int64{503: 3, 500: 3, 429: 3, 501: 1, 403: 1} {
		var requests atomic.Int64
		bucket.Intercept(func(w http.ResponseWriter, r *http.Request, _ service) {
			requests.Add(1)
			s3test.Refuse(w, r, status, "Busy", "Not now.")
		})
		_, err := store.ReadFile(newStore(t), bucket.URL+"in")
		wantError(t, err, bucket.URL+"in: Not now (Busy)")
		if requests.Load() != want {
			t.Errorf("status %d takes %d requests", status, requests.Load())
		}
	}
}

func TestS3GivesTheReasonOfARefusalButNoSecret(t *testing.T) {
	bucket := s3test.NewBucket(t)
	t.Setenv("AWS_SESSION_TOKEN", "token-of-the-session")
	secret := os.Getenv("AWS_SECRET_ACCESS_KEY")
	bucket.Intercept(func(w http.ResponseWriter, r *http.Request, _ service) {
		s3test.Refuse(w, r, http.StatusForbidden, "InvalidToken", "Bad: "+r.Header.Get("X-Amz-Security-Token")+" "+secret)
	})
	_, err := newStore(t).Stat(bucket.URL + "in")
	wantError(t, err, bucket.URL+"in: Bad: *** *** (InvalidToken)")
}

func TestS3NeedsCredentialsUnlessItIsAnonymous(t *testing.T) {
	bucket := s3test.NewBucket(t)
	settings := t.TempDir() + "/config"
	check(os.WriteFile(settings, []byte("[default]\ncredential_process = echo hunter2\n"), 0o666))
	t.Setenv("AWS_CONFIG_FILE", settings)
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
	bucket.Intercept(func(w http.ResponseWriter, r *http.Request, _ service) {
		_, _ = w.Write([]byte("signed by " + r.Header.Get("Authorization")))
	})
	_, err := store.ReadFile(newStore(t), bucket.URL+"in")
	wantError(t, err, "no AWS credentials", "--anonymous")
	if err != nil && strings.Contains(err.Error(), "hunter2") {
		t.Error(err)
	}
	anonymous := New(t.Context(), &spill.Budget{Limit: 16 << 20}, true)
	if got := string(must(store.ReadFile(anonymous, bucket.URL+"in"))); got != "signed by " {
		t.Error(got)
	}
}

func TestS3FollowsABucketToItsRegion(t *testing.T) {
	bucket := s3test.NewBucket(t)
	var misdirected atomic.Int64
	bucket.Intercept(func(w http.ResponseWriter, r *http.Request, _ service) {
		if strings.Contains(r.Header.Get("Authorization"), "/eu-north-1/") {
			_, _ = w.Write([]byte("content"))
			return
		}
		misdirected.Add(1)
		w.Header().Set("X-Amz-Bucket-Region", "eu-north-1")
		s3test.Refuse(w, r, http.StatusMovedPermanently, "PermanentRedirect", "Elsewhere.")
	})
	s := newStore(t)
	for range 2 {
		if got := string(must(store.ReadFile(s, bucket.URL+"in"))); got != "content" || misdirected.Load() != 1 {
			t.Errorf("%d requests go astray, and give %q", misdirected.Load(), got)
		}
	}
}
