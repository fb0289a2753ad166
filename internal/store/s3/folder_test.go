package s3

import (
	"errors"
	"io"
	"maps"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"tsthin/internal/store"
	"tsthin/internal/store/s3/s3test"
)

func put(f store.Folder, path, content string) error {
	file, err := f.Create(path)
	if err != nil {
		return err
	}
	must(io.WriteString(file, content))
	file.Finish()
	return f.Flush()
}

func leaseOf(f store.Folder) *lease { return f.(*folder).lease }

func TestS3OfManyRunsOneGetsTheFolder(t *testing.T) {
	bucket := s3test.NewBucket(t)
	var claiming sync.WaitGroup
	claimed := make(chan store.Folder, 8)
	for range cap(claimed) {
		claiming.Go(func() {
			f, err := newStore(t).Claim(bucket.URL + "out/")
			if err == nil {
				claimed <- f
			} else if !errors.Is(err, store.ErrBusy) {
				t.Error(err)
			}
		})
	}
	claiming.Wait()
	if len(claimed) != 1 {
		t.Fatalf("%d runs get it", len(claimed))
	}
	(<-claimed).Release(false)
	if left := bucket.Objects(""); len(left) > 0 {
		t.Errorf("it leaves %q", left)
	}
}

func TestS3ALeaseDiesAfterAMinuteAndItsHolderStops(t *testing.T) {
	bucket := s3test.NewBucket(t)
	stalled := must(newStore(t).Claim(bucket.URL + "out"))
	check(put(stalled, "a", "of the first"))
	unfinished := must(stalled.Create(".tsthin-stage/new0"))
	must(io.WriteString(unfinished, noise(minPartSize+1)))
	check(unfinished.(*newFile).sending.Wait())

	bucket.SetClockAhead(leaseTerm - 20*time.Second)
	_, err := newStore(t).Claim(bucket.URL + "out")
	wantError(t, err, "another tsthin is writing there; if that run was killed, its lock ends in")
	bucket.SetClockAhead(leaseTerm + time.Second)
	next := must(newStore(t).Claim(bucket.URL + "out"))
	defer next.Release(false)
	if count := bucket.Uploads("out/.tsthin-stage/new0"); count > 0 {
		t.Errorf("%d uploads of the dead run stay", count)
	}

	before := bucket.Objects("")
	leaseOf(stalled).term.renewed = time.Now().Add(-leaseTerm)
	leaseOf(stalled).renew()
	for _, err := range []error{put(stalled, "b", ""), stalled.Move("a", "b"), stalled.Remove("a")} {
		if !errors.Is(err, errLeaseLost) {
			t.Errorf("the stalled run gets %v", err)
		}
	}
	stalled.Release(false)
	if after := bucket.Objects(""); !maps.Equal(after, before) {
		t.Errorf("the stalled run leaves %q", after)
	}
}

func TestS3ARequestIsNotTriedAgainAfterTheTerm(t *testing.T) {
	bucket := s3test.NewBucket(t)
	bucket.Put("chunk", "of the next run")
	stalled := must(newStore(t).Claim(bucket.URL))
	defer stalled.Release(false)
	var stall sync.Once
	bucket.Intercept(func(w http.ResponseWriter, r *http.Request, pass service) {
		answer := func() { s3test.Send(w, pass()) }
		stall.Do(func() {
			leaseOf(stalled).term.extend(time.Now().Add(-leaseTerm))
			answer = func() { s3test.Refuse(w, r, http.StatusServiceUnavailable, "SlowDown", "Later.") }
		})
		answer()
	})
	if err := stalled.Remove("chunk"); !errors.Is(err, errLeaseLost) || bucket.Objects("")["chunk"] == "" {
		t.Errorf("it gets %v, and leaves %q", err, bucket.Objects(""))
	}
}

func TestS3ARenewalKeepsOutARunThatSawTheLeaseDead(t *testing.T) {
	bucket := s3test.NewBucket(t)
	slow := must(newStore(t).Claim(bucket.URL + "out/"))
	defer slow.Release(false)
	bucket.SetClockAhead(2 * leaseTerm)
	var hasRenewed atomic.Bool
	bucket.Intercept(func(w http.ResponseWriter, r *http.Request, pass service) {
		reply := pass()
		if r.Method == http.MethodGet && !hasRenewed.Swap(true) {
			leaseOf(slow).renew()
			bucket.SetClockAhead(0)
		}
		s3test.Send(w, reply)
	})
	if _, err := newStore(t).Claim(bucket.URL + "out/"); !errors.Is(err, store.ErrBusy) {
		t.Errorf("the second run gets %v", err)
	}
}

func TestS3ARenewalOutlivesAConflict(t *testing.T) {
	bucket := s3test.NewBucket(t)
	f := must(newStore(t).Claim(bucket.URL))
	defer f.Release(false)
	bucket.Intercept(func(w http.ResponseWriter, r *http.Request, pass service) {
		if r.Header.Get("If-Match") != "" {
			s3test.Refuse(w, r, http.StatusConflict, "ConditionalRequestConflict", "Another write is under way.")
			return
		}
		s3test.Send(w, pass())
	})
	leaseOf(f).renew()
	if err := put(f, "chunk", ""); err != nil {
		t.Error(err)
	}
}

func TestS3AReleaseThatIsTriedAgainSparesTheNextLease(t *testing.T) {
	bucket := s3test.NewBucket(t)
	f := must(newStore(t).Claim(bucket.URL))
	var overtake sync.Once
	bucket.Intercept(func(w http.ResponseWriter, r *http.Request, pass service) {
		reply := pass()
		if r.Method == http.MethodDelete {
			overtake.Do(func() {
				bucket.Put(store.LockName, "of the next run")
				s3test.Cut(w, reply)
			})
		}
		s3test.Send(w, reply)
	})
	f.Release(false)
	if got := bucket.Objects("")[store.LockName]; got != "of the next run" {
		t.Errorf("the lock holds %q", got)
	}
}

func TestS3AFolderSurvivesLostReplies(t *testing.T) {
	bucket := s3test.NewBucket(t)
	loseFirstReplies(bucket)
	f := must(newStore(t).Claim(bucket.URL + "a b+c/"))
	leaseOf(f).renew()
	check(put(f, "100%", "content"))
	check(f.Move("100%", "k=%2F +/part"))
	check(f.Move("k=%2F +/part", "k=é?/part"))
	f.Release(true)
	if got := bucket.Objects(""); !maps.Equal(got, map[string]string{"a b+c/k=é?/part": "content"}) {
		t.Errorf("it leaves %q", got)
	}
}

func TestS3MovesAnObjectThatIsTooLargeForOneCopy(t *testing.T) {
	if !s3test.IsReal() {
		t.Skip("the in-process server cannot copy a part")
	}
	bucket := s3test.NewBucket(t)
	content := noise(minPartSize + 1)
	bucket.Put("from", content)
	bucket.Intercept(func(w http.ResponseWriter, r *http.Request, pass service) {
		if r.Header.Get("X-Amz-Copy-Source") != "" && !r.URL.Query().Has("uploadId") {
			s3test.Refuse(w, r, http.StatusBadRequest, "InvalidRequest", "The copy source is too large.")
			return
		}
		s3test.Send(w, pass())
	})
	f := must(newStore(t).Claim(bucket.URL))
	check(f.Move("from", "to"))
	f.Release(true)
	if got := bucket.Objects(""); !maps.Equal(got, map[string]string{"to": content}) {
		t.Errorf("it leaves %d objects", len(got))
	}
}
