package s3

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"tsthin/internal/store"
	"tsthin/internal/store/s3/s3test"
)

// filesBelow walks a folder as discovery does.
func filesBelow(browser store.Browser, folder string) []string {
	var files []string
	for _, entry := range must(browser.ReadDir(folder)) {
		path := store.Join(folder, entry.Name())
		if entry.IsDir() {
			files = append(files, filesBelow(browser, store.WithSeparator(path))...)
		} else if !must(browser.Stat(path)).IsDir() {
			files = append(files, path)
		}
	}
	return files
}

func TestS3KeysStayText(t *testing.T) {
	bucket := s3test.NewBucket(t)
	keys := []string{"d/100%.csv", "d/a b+c/%2F.csv", "d/a..b/x?#&=.csv", "d/é/[1].csv"}
	if !s3test.IsReal() {
		// MinIO refuses such keys, and AWS takes them.
		keys = append(keys, "d/../up.csv", "d//x//y.csv", "d/both", "d/both/in.csv")
	}
	s := newStore(t)
	var want []string
	for _, key := range keys {
		check(store.WriteFile(s, bucket.URL+key, []byte(key)))
		want = append(want, bucket.URL+key)
	}
	bucket.Put("d/empty/", "")
	bucket.Put("d2/stranger.csv", "")
	seen := watch(bucket)
	got := filesBelow(s.Browse(bucket.URL+"d/"), bucket.URL+"d/")
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) || seen.requests.Load() != 1 {
		t.Errorf("%d requests find %q", seen.requests.Load(), got)
	}
	stored := bucket.Objects("")
	for _, key := range keys {
		if content := string(must(store.ReadFile(s, bucket.URL+key))); content != key || stored[key] != key {
			t.Errorf("%s holds %q, and is read as %q", key, stored[key], content)
		}
	}
}

func TestS3Globs(t *testing.T) {
	bucket := s3test.NewBucket(t)
	for _, key := range []string{"top.csv", "d/a.csv", "d/b.txt", "d/k=1/a.csv", "d/k=2/deep/a.csv", "d2/a.csv"} {
		bucket.Put(key, "x")
	}
	s := newStore(t)
	for pattern, want := range map[string]string{
		"*.csv":           "top.csv",
		"d/*":             "d/a.csv d/b.txt d/k=1/ d/k=2/",
		"d/k=?/*.csv":     "d/k=1/a.csv",
		"d/**/a.csv":      "d/a.csv d/k=1/a.csv d/k=2/deep/a.csv",
		"d*/{a.csv,none}": "d/a.csv d2/a.csv",
		"none/*":          "",
	} {
		matches := must(s.Browse(bucket.URL + pattern).Glob(bucket.URL + pattern))
		slices.Sort(matches)
		if got := strings.ReplaceAll(strings.Join(matches, " "), bucket.URL, ""); got != want {
			t.Errorf("%s matches %s", pattern, got)
		}
	}
}

func TestS3StatTellsObjectsFoldersAndNothingApart(t *testing.T) {
	bucket := s3test.NewBucket(t)
	s := newStore(t)
	if !must(s.Stat(bucket.URL)).IsDir() {
		t.Error("an empty bucket is no folder")
	}
	bucket.Put("d/in.csv", "12345")
	if file := must(s.Stat(bucket.URL + "d/in.csv")); !file.Mode().IsRegular() || file.Size() != 5 {
		t.Errorf("the object is %v", file)
	}
	if !store.SameFile(must(s.Stat(bucket.URL+"d")), s.Ancestors(bucket.URL + "d/in.csv")[0]) {
		t.Error("a folder has two identities")
	}
	for _, key := range []string{"d/in", "d/in.csv/", "e/"} {
		if _, err := s.Stat(bucket.URL + key); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s gives %v", key, err)
		}
	}
	// A missing bucket is not a place where a file could be made.
	_, err := s.Stat("s3://no-such-bucket/out.csv")
	wantError(t, err, "s3://no-such-bucket/out.csv", "NoSuchBucket")
	if errors.Is(err, fs.ErrNotExist) {
		t.Error("it counts as a missing file")
	}
}

func TestS3FindsAndReadsASmallObjectWithOneRequest(t *testing.T) {
	bucket := s3test.NewBucket(t)
	for _, size := range []int{1, 100_000} {
		content := noise(size)
		bucket.Put("in.csv", content)
		s := newStore(t)
		seen := watch(bucket)
		found := must(s.Browse(bucket.URL + "in.csv").Stat(bucket.URL + "in.csv"))
		r := must(s.Pin(bucket.URL+"in.csv", found, 0).Open(store.Sequential))
		if got := must(readSpan(r, store.Span{End: found.Size()})); got != content || seen.requests.Load() != 1 {
			t.Errorf("%d requests give %d of %d bytes", seen.requests.Load(), len(got), size)
		}
		r.Close()
	}
}
