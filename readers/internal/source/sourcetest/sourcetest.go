// Package sourcetest makes sources for the tests of the packages that read them.
package sourcetest

import (
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"tsthin/internal/store/disk"
	"tsthin/readers/internal/source"
)

// File returns a source that reads content from a regular file. Its Name is the file's path.
func File(t testing.TB, content string) *source.Source {
	t.Helper()
	path := filepath.Join(t.TempDir(), "in")
	must(t, os.WriteFile(path, []byte(content), 0o666))
	info, err := os.Stat(path)
	must(t, err)
	return newSource(t, &source.Settings{}, path, info, nil)
}

// Pipe returns a source that reads content from a pipe.
func Pipe(t testing.TB, content string) *source.Source {
	t.Helper()
	src, writer := newPipe(t, &source.Settings{})
	go func() {
		// The write fails only if the test ends without reading it all.
		_, _ = writer.WriteString(content)
		_ = writer.Close()
	}()
	return src
}

// Live returns a live source, and the end of its pipe that the test writes to.
func Live(t testing.TB) (*source.Source, *os.File) {
	t.Helper()
	return newPipe(t, &source.Settings{Live: true})
}

func newPipe(t testing.TB, settings *source.Settings) (*source.Source, *os.File) {
	t.Helper()
	reader, writer, err := os.Pipe()
	must(t, err)
	t.Cleanup(func() {
		_ = writer.Close()
		_ = reader.Close()
	})
	info, err := reader.Stat()
	must(t, err)
	settings.TempDir = t.TempDir()
	return newSource(t, settings, "stdin", info, reader), writer
}

func newSource(t testing.TB, settings *source.Settings, name string, info os.FileInfo, stdin *os.File) *source.Source {
	t.Helper()
	settings.Store = disk.Store{}
	settings.Progress = new(atomic.Int64)
	src, err := source.New(t.Context(), settings, name, info, stdin, 0)
	must(t, err)
	t.Cleanup(src.Close)
	return src
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
