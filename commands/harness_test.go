package commands_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tsthin/commands"
	"tsthin/internal/fsys"
	"tsthin/internal/store/s3/s3test"
)

// TestMain makes the properties repeatable. -rapid.seed and -rapid.checks explore further.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "150", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// bench runs command lines in this process, on files in a folder of its own.
type bench struct {
	dir         string
	blockSize   int
	releaseSize int64
	threads     int   // zero for the default
	memory      int64 // likewise
	files       fsys.FS
	bucket      *s3test.Bucket // if set, it takes the folder's place
}

// newSmallBench keeps its files in memory, where the system has a folder for that.
// A test of thousands of tiny runs would otherwise spend most of its time syncing them to disk.
func newSmallBench(t *testing.T) *bench {
	dir, err := os.MkdirTemp("/dev/shm", "tsthin-test-") //nolint:usetesting // t.TempDir cannot be told where.
	if err != nil {
		return &bench{dir: t.TempDir()}
	}
	t.Cleanup(func() { check(os.RemoveAll(dir)) })
	return &bench{dir: dir}
}

type outcome struct {
	status         int
	stdout, stderr string
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

func (b *bench) write(name, content string) {
	if b.bucket != nil {
		b.bucket.Put(name, content)
		return
	}
	check(os.MkdirAll(filepath.Dir(b.path(name)), 0o777))
	check(os.WriteFile(b.path(name), []byte(content), 0o666))
}

// run takes each word that starts with @ as a path within the folder.
func (b *bench) run(line string) outcome {
	words := strings.Fields(line)
	root := b.dir + string(filepath.Separator)
	if b.bucket != nil {
		root = b.bucket.URL
	}
	for i, word := range words {
		if name, isPath := strings.CutPrefix(word, "@"); isPath {
			words[i] = root + name
		}
	}
	stdin := must(os.Open(os.DevNull))
	stdout := must(os.Create(b.path(".stdout")))
	var stderr strings.Builder
	env := commands.Env{
		Stdin: stdin, Stdout: stdout, Stderr: &stderr, FS: b.files,
		BlockSize: b.blockSize, ReleaseBytes: b.releaseSize, Memory: b.memory,
	}
	if b.threads > 0 && !slices.Contains(words, "--threads") {
		words = append(words, "--threads", strconv.Itoa(b.threads))
	}
	status := commands.Report(commands.Run(context.Background(), words, env), env)
	check(stdin.Close())
	check(stdout.Close())
	return outcome{status: status, stdout: string(must(os.ReadFile(b.path(".stdout")))), stderr: stderr.String()}
}

// failer is a test, a benchmark or a property.
type failer interface {
	Helper()
	Error(...any)
	FailNow()
}

func fail(t failer, message string) {
	t.Helper()
	t.Error(message)
	t.FailNow()
}

// output returns the stdout of a line that must succeed.
func (b *bench) output(t failer, line string) string {
	t.Helper()
	result := b.run(line)
	if result.status != 0 {
		fail(t, fmt.Sprintf("tsthin %s: exit %d: %s", line, result.status, result.stderr))
	}
	return result.stdout
}

func (b *bench) expect(t failer, line, want string) {
	t.Helper()
	if got := b.output(t, line); got != want {
		fail(t, fmt.Sprintf("tsthin %s\ngot:\n%.3000s\nwant:\n%.3000s", line, got, want))
	}
}

// forAll checks a property with the edges of blocks in ever other places, and results released early and late.
func forAll(t *testing.T, property func(*rapid.T, *bench)) {
	t.Parallel()
	b := newSmallBench(t)
	rapid.Check(t, func(t *rapid.T) {
		b.blockSize = rapid.SampledFrom([]int{0, 17, 100, 700, 3000}).Draw(t, "block size")
		b.releaseSize = rapid.SampledFrom([]int64{0, 1, 300, 4000}).Draw(t, "release size")
		b.threads = rapid.SampledFrom([]int{1, 2, 8}).Draw(t, "threads")
		property(t, b)
	})
}

func linesOf(text string) []string { return slices.Collect(strings.Lines(text)) }
