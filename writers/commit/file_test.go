package commit

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"tsthin/internal/fsys"
	"tsthin/internal/store"
	"tsthin/internal/store/disk"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// snapshot maps the files below a folder, hidden ones too, to their content.
func snapshot(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, path))
		files[path] = string(content)
		return err
	}))
	return files
}

// faults fails the file operation with a given number.
// If crash is set it also fails all later ones, which leaves what a killed run would.
type faults struct {
	at    int64
	crash bool
	count atomic.Int64
}

func (f *faults) files() fsys.FS {
	return fsys.FS{Before: func(string, string) error {
		number := f.count.Add(1)
		if number == f.at || f.crash && number > f.at {
			return errors.New("injected fault")
		}
		return nil
	}}
}

// failEach calls run once for each file operation that it makes, and fails that operation.
func failEach(crash bool, run func(f *faults)) {
	for at := int64(1); ; at++ {
		f := &faults{at: at, crash: crash}
		run(f)
		if f.count.Load() < at {
			return
		}
	}
}

func TestAFileIsReplacedWholeOrNotAtAll(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "out")
	failEach(false, func(f *faults) {
		check(t, os.WriteFile(path, []byte("old"), 0o640))
		before, err := os.Stat(path)
		check(t, err)
		want := "new"
		if err := store.WriteFile(disk.Store{FS: f.files()}, path, []byte("new")); err != nil {
			want = "old"
		}
		if got := snapshot(t, dir); !maps.Equal(got, map[string]string{"out": want}) {
			t.Fatalf("operation %d leaves %q, want %s", f.at, got, want)
		}
		after, err := os.Stat(path)
		check(t, err)
		if after.Mode() != before.Mode() {
			t.Fatalf("operation %d leaves the mode %v", f.at, after.Mode())
		}
	})
}

func TestOverlap(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("making links needs a privilege")
	}
	dir := t.TempDir()
	at := func(relative string) string { return filepath.Join(dir, relative) }
	check(t, os.Mkdir(at("data"), 0o777))
	check(t, os.WriteFile(at("data/in"), nil, 0o666))
	check(t, os.Link(at("data/in"), at("hard")))
	check(t, os.Symlink("data", at("soft")))
	for _, c := range []struct{ output, input, want string }{
		{output: "hard", input: "data/in", want: " is the input"},
		{output: "soft/new/out", input: "data", want: " lies inside the input"},
		{output: "data", input: "soft/in", want: " contains the input"},
		{output: "data/out", input: "data/in", want: "<nil>"},
	} {
		info, err := os.Stat(at(c.input))
		check(t, err)
		existing, _ := os.Stat(at(c.output))
		err = RefuseOverlap(disk.Store{}, at(c.output), existing, []Input{{Path: at(c.input), Info: info, Named: true}})
		if !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%+v gives %v", c, err)
		}
	}
}

func TestTheHasherAgreesWithSHA256(t *testing.T) {
	source := rand.NewChaCha8([32]byte{})
	h := newHasher()
	for _, writes := range []int{0, 1, 40, 3} {
		want := sha256.New()
		data := make([]byte, 100_003) // reused, as callers do
		for range writes {
			_, _ = source.Read(data)
			want.Write(data)
			h.write(data)
		}
		if got := h.sum(); got != fmt.Sprintf("%x", want.Sum(nil)) {
			t.Errorf("%d writes give %s", writes, got)
		}
	}
}
