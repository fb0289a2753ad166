package s3

import (
	"context"
	"io"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"

	"tsthin/internal/spill"
	"tsthin/internal/store"
	"tsthin/internal/store/s3/s3test"
)

func TestS3UploadsOfEveryLength(t *testing.T) {
	bucket := s3test.NewBucket(t)
	s := newStore(t)
	content := noise(2*minPartSize + 1)
	for _, size := range []int{0, 1, minPartSize, minPartSize + 1, 2 * minPartSize, len(content)} {
		draft := must(s.Replace(bucket.URL + "out"))
		must(io.WriteString(draft, content[:len(content)-size]))
		check(draft.Empty())
		for data := range slices.Chunk([]byte(content[:size]), 700_001) {
			must(draft.Write(data))
		}
		check(draft.Commit())
		draft.Abort()
		if got, isThere := bucket.Objects("")["out"]; !isThere || got != content[:size] || bucket.Uploads("out") > 0 {
			t.Errorf("%d bytes arrive as %d, beside %d uploads", size, len(got), bucket.Uploads("out"))
		}
	}
	if budget := s.sendLimiter.budget; budget.Spare() != budget.Limit {
		t.Errorf("%d bytes of the budget are left", budget.Spare())
	}
}

func TestS3AFailedUploadLeavesTheOldObjectAndNoParts(t *testing.T) {
	bucket := s3test.NewBucket(t)
	content := noise(minPartSize + 1)
	// The requests begin the upload, send two parts, and complete it.
	for failing := range int64(4) {
		bucket.Put("out", "old")
		var requests atomic.Int64
		bucket.Intercept(func(w http.ResponseWriter, r *http.Request, pass service) {
			if requests.Add(1) == failing+1 {
				s3test.Refuse(w, r, http.StatusForbidden, "QuotaExceeded", "Full.")
				return
			}
			s3test.Send(w, pass())
		})
		wantError(t, store.WriteFile(newStore(t), bucket.URL+"out", []byte(content)), "cannot write "+bucket.URL+"out: Full")
		if bucket.Objects("")["out"] != "old" || bucket.Uploads("out") > 0 {
			t.Errorf("request %d leaves %d uploads", failing, bucket.Uploads("out"))
		}
	}
}

func TestS3ASignalAbortsTheUpload(t *testing.T) {
	bucket := s3test.NewBucket(t)
	for _, size := range []int{1, minPartSize + 1} {
		ctx, cancel := context.WithCancel(t.Context())
		draft := must(New(ctx, &spill.Budget{Limit: 16 << 20}, false).Replace(bucket.URL + "out"))
		must(io.WriteString(draft, noise(size)))
		cancel()
		wantError(t, draft.Commit(), "canceled")
		draft.Abort()
		if len(bucket.Objects("")) > 0 || bucket.Uploads("out") > 0 {
			t.Errorf("%d bytes leave something behind", size)
		}
	}
}

func TestS3AnUploadSurvivesLostReplies(t *testing.T) {
	bucket := s3test.NewBucket(t)
	loseFirstReplies(bucket)
	content := noise(minPartSize + 1)
	check(store.WriteFile(newStore(t), bucket.URL+"out", []byte(content)))
	if bucket.Objects("")["out"] != content || bucket.Uploads("out") > 0 {
		t.Errorf("it leaves %d uploads", bucket.Uploads("out"))
	}
}

func TestS3TheNextRunAbortsTheUploadOfAKilledOne(t *testing.T) {
	bucket := s3test.NewBucket(t)
	s := newStore(t)
	for _, key := range []string{"out", "out2"} {
		must(s.beginMultipart(t.Context(), parseLocation(bucket.URL+key)))
	}
	check(store.WriteFile(s, bucket.URL+"out", nil))
	// MinIO counts only the uploads of the very key, and others count those of every key that starts with it.
	if own := bucket.Uploads("out") - bucket.Uploads("out2"); own > 0 || bucket.Uploads("out2") != 1 {
		t.Errorf("it leaves %d uploads, and %d of another key", own, bucket.Uploads("out2"))
	}
}
