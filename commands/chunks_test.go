package commands_test

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"pgregory.net/rapid"

	"tsthin/internal/fsys"
	"tsthin/internal/manifest"
	"tsthin/internal/store/disk"
)

func TestChunksKeepTheirLimitsAndTheOrder(t *testing.T) {
	forAll(t, func(t *rapid.T, b *bench) {
		in := csvOf(drawRows(t, tameCells[:1]))
		b.write("in.csv", in)
		format := rapid.SampledFrom([]string{"csv", "csv --compress gzip", "ndjson --compress zstd", "parquet"}).Draw(t, "format")
		rows := rapid.Int64Range(20, 200).Draw(t, "rows")
		bytes := rapid.Int64Range(400, 3000).Draw(t, "bytes")
		b.output(t, fmt.Sprintf("convert @in.csv -o @out/ -f %s --chunk-rows %d --chunk-bytes %d", format, rows, bytes))
		b.expect(t, "convert -f csv @out", in)
		lines := linesOf(in)[1:]
		for _, chunk := range must(manifest.Read(disk.Store{}, b.path("out/_manifest.json"))).Files {
			mismatch := must(chunk.Mismatch(disk.Store{}, b.path("out")))
			isTooLarge := chunk.Rows > rows || chunk.Bytes > bytes && chunk.Rows > 1
			if mismatch != "" || isTooLarge {
				t.Fatalf("%+v %s", chunk, mismatch)
			}
			lines = lines[chunk.Rows:]
			hasRoom := len(lines) > 0 && chunk.Rows < rows && chunk.Bytes+int64(len(lines[0])) <= bytes
			if format == "csv" && hasRoom {
				t.Fatalf("%+v has room for another row", chunk)
			}
		}
	})
}

// snapshot maps the files below a folder to their content.
func snapshot(dir string, hiddenToo bool) map[string]string {
	files := map[string]string{}
	check(fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && (hiddenToo || !strings.Contains("/"+path, "/.")) {
			files[path] = string(must(os.ReadFile(filepath.Join(dir, path))))
		}
		return err
	}))
	return files
}

var errInjected = errors.New("injected fault")

// failing fails the n-th file operation and, if it persists, all later ones, which leaves what a crash there would.
func failing(n int64, persists bool, count *atomic.Int64) fsys.FS {
	return fsys.FS{Before: func(string, string) error {
		if own := count.Add(1); own == n || persists && own > n {
			return errInjected
		}
		return nil
	}}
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
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newSmallBench(t)
			b.memory = job.memory
			check(os.Mkdir(b.path("out"), 0o777))
			b.write("old.csv", strings.ReplaceAll(manyRows(50, true), "k4", "gone"))
			b.write("new.csv", manyRows(job.rows, true))
			line := job.line + " --threads 1 --temp-dir @."
			if job.memory > 0 {
				b.outputOfSpilling(t, line+" @new.csv")
			}
			for _, persists := range []bool{false, true} {
				failEach(t, b, line+" @old.csv", line+" @new.csv", persists)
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
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newSmallBench(t)
			b.write("old.csv", nights([]string{"a"}, 1, 1, 2, 3)+"2026-01-02T03:00:00Z,b,1\n")
			b.write("new.csv", job.input)
			line := "convert --split-by key --split-every 1d --threads 1 -o @out/ -f " + job.format
			for _, persists := range []bool{false, true} {
				failEach(t, b, line+" --replace all @old.csv", line+" "+job.flags+" @new.csv", persists)
			}
			if snapshot(b.path("out"), false)["key=a/2026-01-01-000000."+job.format] == "" {
				t.Error("the first day is gone")
			}
		})
	}
}

// failEach runs a line over the result of reset, with its first file operation failing, then its second, and so on.
// After each failure the folder must be whole or marked as damaged, and a run without faults must mend it.
func failEach(t *testing.T, b *bench, reset, line string, persists bool) {
	result := func(line string) map[string]string {
		b.output(t, line)
		return snapshot(b.path("out"), true)
	}
	result(reset)
	want := result(line)
	old := result(reset)
	for n := int64(1); ; n++ {
		var count atomic.Int64
		b.files = failing(n, persists, &count)
		run := b.run(line)
		b.files = fsys.FS{}
		visible, all := snapshot(b.path("out"), false), snapshot(b.path("out"), true)
		var allowed bool
		switch {
		case run.status == 0:
			allowed = maps.Equal(visible, want)
		case run.status != 5:
		case !persists:
			allowed = maps.Equal(all, old)
		default:
			marked := all[manifest.JournalName] != "" && all[manifest.Name] == "" && b.run("convert @out").status == 3
			allowed = marked || maps.Equal(visible, old) || maps.Equal(visible, want)
		}
		if !allowed {
			t.Fatalf("operation %d (persists: %t): exit %d, %s leaves %.40q", n, persists, run.status, run.stderr, all)
		}
		if maps.Equal(all, old) && count.Load() >= n {
			continue
		}
		if mended := result(line); !maps.Equal(mended, want) {
			t.Fatalf("operation %d (persists: %t): a rerun leaves %.40q", n, persists, mended)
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
