package commands_test

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"tsthin/internal/fsys"
	"tsthin/internal/manifest"
	"tsthin/internal/store/s3/s3test"
)

// snapshot maps the files below the folder out to their content.
func (b *bench) snapshot() map[string]string {
	if b.bucket != nil {
		return b.bucket.Objects("out/")
	}
	files := map[string]string{}
	check(fs.WalkDir(os.DirFS(b.path("out")), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = string(must(os.ReadFile(b.path("out/" + path))))
		}
		return err
	}))
	return files
}

func withoutHidden(files map[string]string) map[string]string {
	files = maps.Clone(files)
	maps.DeleteFunc(files, func(path, _ string) bool { return strings.Contains("/"+path, "/.") })
	return files
}

var errInjected = errors.New("injected fault")

// failure is a way for an operation to fail.
type failure struct {
	persists bool // all later operations fail too, which leaves what a kill would
	isLate   bool // a request is carried out, and only its reply is lost
}

// fail makes the n-th file operation or request fail, until heal is called. count counts them all.
func (b *bench) fail(n int64, how failure, count *atomic.Int64) {
	if b.bucket == nil {
		b.files = fsys.FS{Before: func(string, string) error {
			if own := count.Add(1); own == n || how.persists && own > n {
				return errInjected
			}
			return nil
		}}
		return
	}
	b.bucket.Intercept(func(w http.ResponseWriter, r *http.Request, pass func() *httptest.ResponseRecorder) {
		switch own := count.Add(1); {
		case own == n && how.isLate:
			pass()
			// No request is tried again after this status, and yet it does not say that nothing was done.
			s3test.Refuse(w, r, http.StatusNotImplemented, "Injected", "The reply is lost.")
		case own == n || how.persists && own > n:
			s3test.Refuse(w, r, http.StatusTeapot, "Injected", "It is refused.")
		default:
			s3test.Send(w, pass())
		}
	})
}

// heal also lets enough time pass for the lock of a killed run to end.
func (b *bench) heal() {
	b.files = fsys.FS{}
	if b.bucket != nil {
		b.bucket.Intercept(nil)
		b.bucket.SetClockAhead(2 * time.Minute)
	}
}

// onEachStore runs a test on disk and on S3, with the failures that each can have.
func onEachStore(t *testing.T, name string, test func(*testing.T, *bench, []failure)) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		b := newSmallBench(t)
		check(os.Mkdir(b.path("out"), 0o777))
		test(t, b, []failure{{}, {persists: true}})
	})
	t.Run(name+" on S3", func(t *testing.T) {
		t.Parallel()
		b := newSmallBench(t)
		b.bucket = s3test.NewBucket(t)
		test(t, b, []failure{{}, {isLate: true}, {persists: true}})
	})
}

func TestEveryFileOperationMayFail(t *testing.T) {
	for name, job := range map[string]struct {
		line   string
		rows   int
		memory int64 // so little that the job spills
	}{
		"file":     {line: "m4 --size 4 --by key -o @out/result.csv", rows: 40},
		"parquet":  {line: "convert -o @out/result.parquet", rows: 40},
		"chunks":   {line: "convert --chunk-rows 15 -o @out/", rows: 40},
		"split":    {line: "convert --split-by key --replace all -o @out/", rows: 12},
		"spilling": {line: "minmax --size 300 --sort -o @out/result.csv", rows: 8000, memory: 256 << 10},
	} {
		onEachStore(t, name, func(t *testing.T, b *bench, failures []failure) {
			b.memory = job.memory
			b.write("old.csv", strings.ReplaceAll(manyRows(50, true), "k4", "gone"))
			b.write("new.csv", manyRows(job.rows, true))
			line := job.line + " --threads 1 --temp-dir " + b.dir
			if job.memory > 0 {
				b.outputOfSpilling(t, line+" @new.csv")
			}
			for _, how := range failures {
				failEach(t, b, line+" @old.csv", line+" @new.csv", how)
			}
		})
	}
}

// nights returns two rows of each key for each day of January 2026.
func nights(keys []string, value int, days ...int) string {
	text := "time,key,v\n"
	for _, day := range days {
		for _, key := range keys {
			text += fmt.Sprintf("2026-01-%02[1]dT01:00:00Z,%[2]s,%[3]d\n2026-01-%02[1]dT02:00:00Z,%[2]s,%[3]d\n", day, key, value)
		}
	}
	return text
}

func TestEveryFileOperationMayFailBesideKeptChunks(t *testing.T) {
	for name, job := range map[string]struct{ format, flags, input string }{
		"range": {
			format: "csv", flags: "--replace range --from 2026-01-02 --to 2026-01-04",
			input: nights([]string{"a", "c"}, 7, 2),
		},
		"none": {
			format: "csv", flags: "--replace none --chunk-rows 1",
			input: nights([]string{"a"}, 1, 3, 4) + "2026-01-04T03:00:00Z,c,1\n",
		},
		"none-parquet": {format: "parquet", flags: "--replace none", input: nights([]string{"a"}, 1, 4)},
	} {
		onEachStore(t, name, func(t *testing.T, b *bench, failures []failure) {
			b.write("old.csv", nights([]string{"a"}, 1, 1, 2, 3)+"2026-01-02T03:00:00Z,b,1\n")
			b.write("new.csv", job.input)
			line := "convert --split-by key --split-every 1d --threads 1 -o @out/ -f " + job.format
			for _, how := range failures {
				failEach(t, b, line+" --replace all @old.csv", line+" "+job.flags+" @new.csv", how)
			}
			if b.snapshot()["key=a/2026-01-01-000000."+job.format] == "" {
				t.Error("the first day is gone")
			}
		})
	}
}

// failEach runs a line over the result of reset, with its first file operation failing, then its second, and so on.
// After each failure the folder must be whole or marked as damaged, and a run without faults must mend it.
func failEach(t *testing.T, b *bench, reset, line string, how failure) {
	result := func(line string) map[string]string {
		b.output(t, line)
		return b.snapshot()
	}
	result(reset)
	want := result(line)
	old := result(reset)
	for n := int64(1); ; n++ {
		var count atomic.Int64
		b.fail(n, how, &count)
		run := b.run(line)
		b.heal()
		all := b.snapshot()
		visible := withoutHidden(all)
		var allowed bool
		switch {
		case run.status == 0:
			allowed = maps.Equal(visible, want)
		case run.status != 5:
		case !how.persists:
			// A single object appears with one request, so a run that misses the reply cannot tell.
			isUntold := how.isLate && len(want) == 1
			allowed = maps.Equal(all, old) || isUntold && maps.Equal(all, want)
		default:
			marked := all[manifest.JournalName] != "" && all[manifest.Name] == "" && b.run("convert @out").status == 3
			allowed = marked || maps.Equal(visible, old) || maps.Equal(visible, want)
		}
		if !allowed {
			t.Fatalf("operation %d (%+v): exit %d, %s leaves %.40q", n, how, run.status, run.stderr, all)
		}
		if maps.Equal(all, old) && count.Load() >= n {
			continue
		}
		if mended := result(line); !maps.Equal(mended, want) {
			t.Fatalf("operation %d (%+v): a rerun leaves %.40q", n, how, mended)
		}
		if count.Load() < n {
			return
		}
		result(reset)
	}
}

func TestALockThatFailsIsNoGrant(t *testing.T) {
	b := &bench{dir: t.TempDir()}
	b.write("in.csv", nights([]string{"a"}, 1, 1))
	for failure, want := range map[error]int{syscall.ENOLCK: 5, syscall.EBADF: 5, errors.ErrUnsupported: 0} {
		b.files = fsys.FS{Before: func(operation, _ string) error {
			if operation == "lock" {
				return failure
			}
			return nil
		}}
		for _, target := range []string{"@out.csv", "@out/"} {
			if run := b.run("convert @in.csv -o " + target); run.status != want {
				t.Errorf("%v, -o %s: exit %d, %s", failure, target, run.status, run.stderr)
			}
		}
	}
}

func TestGroupsOfASampleAreWithinTheBudget(t *testing.T) {
	b := &bench{dir: t.TempDir()}
	b.write("ordered.csv", manyRows(600_000, false))
	result := b.run("sample --first 1 --per 1s --time-unit s --memory 16MiB @ordered.csv")
	if result.status != 3 || !strings.Contains(result.stderr, "--memory") {
		t.Errorf("exit %d: %s", result.status, result.stderr)
	}
	b.write("mixed.csv", manyRows(1000, true))
	if rows := len(linesOf(b.output(t, "sample --first 2 --per 10s --time-unit s @mixed.csv"))) - 1; rows != 200 {
		t.Errorf("%d rows from 100 windows", rows)
	}
}
