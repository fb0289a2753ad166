package s3

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"tsthin/internal/spill"
	"tsthin/internal/store"
	"tsthin/internal/store/s3/s3test"
)

func expect(r store.Reader, stages ...[]store.Span) { r.Expect(slices.Values(stages)) }

func readSpan(r store.Reader, span store.Span) (string, error) {
	data := make([]byte, span.Len())
	_, err := r.ReadAt(data, span.Start)
	return string(data), err
}

func randomSpan(random *rand.Rand, size, longest int) store.Span {
	start := random.IntN(size)
	return store.Span{Start: int64(start), End: int64(min(start+1+random.IntN(longest), size))}
}

// The twin is the content itself. The object is larger than the cache, so pieces are dropped and fetched again.
func TestS3ReadsGiveTheBytesWhateverWasExpected(t *testing.T) {
	bucket := s3test.NewBucket(t)
	content := noise(30 << 20)
	bucket.Put("in", content)
	s := newStore(t)
	var reading sync.WaitGroup
	for seed := range uint64(4) {
		reading.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			for range 4 {
				r := open(s, bucket.URL+"in", store.Access(random.IntN(2)))
				planned := []store.Span{randomSpan(random, len(content), 4<<20), randomSpan(random, len(content), 1<<20)}
				expect(r, planned, []store.Span{{Start: -5, End: 9}, {Start: 29 << 20, End: 1 << 40}})
				for _, span := range append(planned[random.IntN(2):], randomSpan(random, len(content), 100)) {
					if got, err := readSpan(r, span); err != nil || got != content[span.Start:span.End] {
						t.Errorf("seed %d: %v is misread: %v", seed, span, err)
					}
				}
				r.Close()
			}
		})
	}
	reading.Wait()
	s.cache.mutex.Lock()
	defer s.cache.mutex.Unlock()
	if c := s.cache; c.heldBytes != 0 || len(c.plannedReaders) != 0 || c.kept.bytes+c.recent.bytes > c.limit() {
		t.Errorf("the cache holds %d, keeps %d and has %d recent bytes", c.heldBytes, c.kept.bytes, c.recent.bytes)
	}
}

func TestS3FetchesEachExpectedByteOnceWithinItsWindow(t *testing.T) {
	bucket := s3test.NewBucket(t)
	const size, block = 40 << 20, 300 << 10
	content := noise(size)
	bucket.Put("in", content)
	s := newStore(t)
	r := open(s, bucket.URL+"in", store.Random)
	defer r.Close()
	seen := watch(bucket)
	// Two columns, which are read side by side.
	first := store.Span{Start: 1 << 20, End: 13 << 20}
	second := store.Span{Start: 25 << 20, End: 37 << 20}
	expect(r, []store.Span{first, second})
	for loc := int64(0); loc < first.Len(); loc += block {
		for _, column := range []store.Span{first, second} {
			span := store.Span{Start: column.Start + loc, End: min(column.Start+loc+block, column.End)}
			if must(readSpan(r, span)) != content[span.Start:span.End] {
				t.Fatalf("%v is misread", span)
			}
		}
		s.cache.mutex.Lock()
		allowed := s.cache.window() + 3*s.cache.maxPieceSize()
		s.cache.mutex.Unlock()
		if ahead := seen.bytes.Load() - 2*(loc+block); ahead > allowed {
			t.Fatalf("%d bytes are fetched ahead", ahead)
		}
	}
	if seen.bytes.Load() != first.Len()+second.Len() || seen.requests.Load() > 70 {
		t.Errorf("%d requests fetch %d bytes", seen.requests.Load(), seen.bytes.Load())
	}
}

func TestS3ManyFilesShareOneWindow(t *testing.T) {
	bucket := s3test.NewBucket(t)
	const files, size = 24, 1 << 20
	s := newStore(t)
	for _, step := range []int{1, -1} {
		var readers []store.Reader
		for i := range files {
			key := fmt.Sprint(step, "/", i)
			bucket.Put(key, noise(size))
			r := must(s.Pin(bucket.URL+key, must(s.Stat(bucket.URL+key)), step*i).Open(store.Sequential))
			expect(r, []store.Span{{End: size}})
			readers = append(readers, r)
		}
		// A file may pass the window only if it is opened after those that follow it.
		s.cache.mutex.Lock()
		allowed := s.cache.window()*int64(3-step)/2 + s.cache.maxPieceSize()
		if s.cache.heldBytes > allowed {
			t.Errorf("in the order %d, %d bytes are fetched ahead", step, s.cache.heldBytes)
		}
		s.cache.mutex.Unlock()
		for _, r := range readers {
			r.Close()
		}
	}
}

func TestS3FetchesASmallObjectOnce(t *testing.T) {
	bucket := s3test.NewBucket(t)
	bucket.Put("in", noise(300_000))
	s := newStore(t)
	look := open(s, bucket.URL+"in", store.Sequential)
	scan := open(s, bucket.URL+"in", store.Sequential)
	seen := watch(bucket)
	must(readSpan(look, store.Span{End: 1024}))
	look.Close()
	expect(scan, []store.Span{{End: 300_000}})
	must(readSpan(scan, store.Span{End: 300_000}))
	scan.Close()
	if seen.requests.Load() != 1 {
		t.Errorf("it takes %d requests", seen.requests.Load())
	}
}

func TestS3TheCacheMakesWayAsTheBudgetFills(t *testing.T) {
	bucket := s3test.NewBucket(t)
	bucket.Put("in", noise(30<<20))
	budget := &spill.Budget{Limit: 64 << 20}
	s := New(t.Context(), budget, false)
	r := open(s, bucket.URL+"in", store.Sequential)
	defer r.Close()
	for loc := int64(0); loc < 30<<20; loc += 1 << 20 {
		must(readSpan(r, store.Span{Start: loc, End: loc + 1<<20}))
	}
	if budget.Spare() > 50<<20 {
		t.Errorf("the cache leaves %d bytes", budget.Spare())
	}
	budget.Occupy(budget.Limit)
	s.cache.rebalanceOnTimer()
	budget.Occupy(-budget.Limit)
	if budget.Spare() < 63<<20 {
		t.Errorf("under pressure, the cache leaves %d bytes", budget.Spare())
	}
}

func TestS3ResumesACutBodyWhereItStopped(t *testing.T) {
	bucket := s3test.NewBucket(t)
	content := noise(1 << 20)
	bucket.Put("in", content)
	var requests, sent atomic.Int64
	bucket.Intercept(func(w http.ResponseWriter, r *http.Request, pass service) {
		if requests.Add(1) == 3 {
			s3test.Refuse(w, r, http.StatusServiceUnavailable, "SlowDown", "Reduce your request rate.")
			return
		}
		reply := pass()
		if size := int64(reply.Body.Len()); size > 10_000 {
			sent.Add(size / 2)
			s3test.Cut(w, reply)
		}
		sent.Add(int64(reply.Body.Len()))
		s3test.Send(w, reply)
	})
	if got := must(store.ReadFile(newStore(t), bucket.URL+"in")); string(got) != content || sent.Load() != 1<<20 {
		t.Errorf("%d bytes are sent for %d", sent.Load(), len(got))
	}
}

func TestS3RefusesAnObjectThatIsReplacedOrDeleted(t *testing.T) {
	bucket := s3test.NewBucket(t)
	s := newStore(t)
	for how, change := range map[string]func(){
		"replaced": func() { bucket.Put("replaced", "x"+noise(99_999)) },
		"deleted":  func() { check(s.client.remove(t.Context(), parseLocation(bucket.URL+"deleted"))) },
	} {
		bucket.Put(how, noise(100_000))
		r := open(s, bucket.URL+how, store.Random)
		must(readSpan(r, store.Span{End: 10}))
		change()
		_, err := readSpan(r, store.Span{Start: 50_000, End: 50_010})
		wantError(t, err, bucket.URL+how+" was "+how)
		r.Close()
	}
}

func TestS3RefusesAReplyThatIgnoresTheRange(t *testing.T) {
	bucket := s3test.NewBucket(t)
	bucket.Put("in", noise(100_000))
	r := open(newStore(t), bucket.URL+"in", store.Random)
	defer r.Close()
	bucket.Intercept(func(w http.ResponseWriter, _ *http.Request, _ service) { _, _ = w.Write([]byte(noise(100_000))) })
	_, err := readSpan(r, store.Span{Start: 50_000, End: 50_010})
	wantError(t, err, "does not send the range")
}

func TestRequestsJoinSmallSpansAndInterleaveLargeOnes(t *testing.T) {
	const k = 1 << 10
	stages := [][]store.Span{
		{{Start: 0, End: 10 * k}, {Start: 11 * k, End: 20 * k}, {Start: 50 * k, End: 60 * k}},
		{{Start: 1000 * k, End: 1384 * k}, {Start: 2000 * k, End: 2200 * k}},
	}
	want := []store.Span{
		{Start: 0, End: 20 * k}, {Start: 50 * k, End: 60 * k},
		{Start: 1000 * k, End: 1128 * k}, {Start: 2000 * k, End: 2128 * k}, {Start: 1128 * k, End: 1256 * k},
		{Start: 1256 * k, End: 1384 * k}, {Start: 2128 * k, End: 2150 * k},
	}
	got := planRequests(slices.Values(stages), 2150*k, 4<<20, 6*128*k)
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
