package commands_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"tsthin/internal/store/s3/s3test"
)

func newBucketBench(t *testing.T) *bench {
	return &bench{dir: t.TempDir(), bucket: s3test.NewBucket(t)}
}

// fetched runs a line, and returns how many bytes it fetched of each object.
func (b *bench) fetched(t *testing.T, line string) map[string]int {
	var mutex sync.Mutex
	bytes := map[string]int{}
	b.bucket.Intercept(func(w http.ResponseWriter, r *http.Request, pass func() *httptest.ResponseRecorder) {
		reply := pass()
		if r.Header.Get("Range") != "" {
			mutex.Lock()
			bytes[strings.TrimPrefix("s3:/"+r.URL.Path, b.bucket.URL)] += reply.Body.Len()
			mutex.Unlock()
		}
		s3test.Send(w, reply)
	})
	b.output(t, line)
	b.bucket.Intercept(nil)
	mutex.Lock()
	defer mutex.Unlock()
	return maps.Clone(bytes)
}

func TestS3ParquetFetchesOnlyTheColumnsOfTheJob(t *testing.T) {
	t.Parallel()
	b := newBucketBench(t)
	random := rand.New(rand.NewPCG(1, 2))
	var rows strings.Builder
	rows.WriteString("t,v0,v1,v2,v3,v4,v5,v6,v7,v8,v9\n")
	for row := range 30_000 {
		fmt.Fprint(&rows, row)
		for range 10 {
			fmt.Fprint(&rows, ",", random.Float64())
		}
		rows.WriteString("\n")
	}
	b.write("in.csv", rows.String())
	b.output(t, "convert @in.csv -o @in.parquet")
	size := len(b.bucket.Objects("in.parquet")[""])
	if got := b.fetched(t, "resample --size 1000 -y v3 -f csv @in.parquet")["in.parquet"]; got == 0 || got > size/7 {
		t.Errorf("it fetches %d of %d bytes", got, size)
	}
}

func TestS3TheIndexAndKeyFoldersSpareObjects(t *testing.T) {
	t.Parallel()
	b := newBucketBench(t)
	b.write("in.csv", nights([]string{"a", "b"}, 1, 1, 2, 3))
	b.output(t, "convert @in.csv --split-by key --split-every 1d -o @days/")
	b.output(t, "index @days/")
	for flags, want := range map[string]int{"": 6, "--from 2026-01-03": 2, "--where key=b": 3} {
		if got := b.fetched(t, "convert @days/ "+flags); len(got) != want {
			t.Errorf("%s fetches %v", flags, got)
		}
	}
}

// The time of an object may have only whole seconds, so it cannot tell two quick writes apart.
func TestS3TheIndexNoticesAnObjectOfTheSameSizeAndTime(t *testing.T) {
	t.Parallel()
	b := newBucketBench(t)
	times := regexp.MustCompile("<LastModified>[^<]*")
	b.bucket.Intercept(func(w http.ResponseWriter, _ *http.Request, pass func() *httptest.ResponseRecorder) {
		reply := pass()
		reply.Body = bytes.NewBuffer(times.ReplaceAll(reply.Body.Bytes(), []byte("<LastModified>2026-01-01T00:00:00.000Z")))
		if r := reply.Header(); r.Get("Content-Range") == "" && reply.Body.Len() > 0 {
			r.Del("Content-Length")
		}
		s3test.Send(w, reply)
	})
	b.write("days/a.csv", "t,v\n1,1\n")
	b.write("days/b.csv", "t,v\n8,2\n")
	b.output(t, "index @days/")
	b.write("days/a.csv", "t,v\n7,1\n")
	b.expect(t, "convert --from 5 @days/", "t,v\n7,1\n8,2\n")
}

func TestS3AnObjectThatIsReplacedDuringTheRun(t *testing.T) {
	t.Parallel()
	b := newBucketBench(t)
	b.write("in.csv", "t,v\n"+strings.Repeat("1,1\n", 500_000))
	var replace sync.Once
	b.bucket.Intercept(func(w http.ResponseWriter, r *http.Request, pass func() *httptest.ResponseRecorder) {
		reply := pass()
		if r.Header.Get("Range") != "" {
			replace.Do(func() { b.write("in.csv", "t,v\n"+strings.Repeat("2,2\n", 500_000)) })
		}
		s3test.Send(w, reply)
	})
	run := b.run("convert @in.csv -o @out/")
	if run.status != 5 || !strings.Contains(run.stderr, "in.csv was replaced while it was read") || len(b.snapshot()) > 0 {
		t.Errorf("exit %d, %s leaves %.40q", run.status, run.stderr, b.snapshot())
	}
}

func TestS3AnonymousLeavesOnlyTheInputUnsigned(t *testing.T) {
	t.Parallel()
	b := newBucketBench(t)
	b.bucket.Intercept(func(w http.ResponseWriter, r *http.Request, pass func() *httptest.ResponseRecorder) {
		switch isInput := strings.HasSuffix(r.URL.Path, "/public.csv"); {
		case isInput == (r.Header.Get("Authorization") != ""):
			s3test.Refuse(w, r, http.StatusForbidden, "AccessDenied", "It is signed wrongly.")
		case isInput:
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader("t,v\n1,2\n"))
		default:
			s3test.Send(w, pass())
		}
	})
	b.output(t, "convert --anonymous @public.csv -o @out/own.csv")
	if got := b.snapshot()["own.csv"]; got != "t,v\n1,2\n" {
		t.Errorf("it writes %q", got)
	}
}

func TestS3ARunMayWriteWhereItMayNotLook(t *testing.T) {
	t.Parallel()
	b := newBucketBench(t)
	b.write("in.csv", "t,v\n1,2\n")
	b.bucket.Intercept(func(w http.ResponseWriter, r *http.Request, pass func() *httptest.ResponseRecorder) {
		if r.Method != http.MethodPut && !strings.HasSuffix(r.URL.Path, "/in.csv") {
			s3test.Refuse(w, r, http.StatusForbidden, "AccessDenied", "Access Denied.")
			return
		}
		s3test.Send(w, pass())
	})
	b.output(t, "convert @in.csv -o @out/own.csv")
	// It cannot tell whether a result without rows would replace one with rows.
	if run := b.run("convert --from 5 @in.csv -o @out/own.csv"); run.status != 3 || b.snapshot()["own.csv"] != "t,v\n1,2\n" {
		t.Errorf("exit %d, %s leaves %q", run.status, run.stderr, b.snapshot())
	}
}
