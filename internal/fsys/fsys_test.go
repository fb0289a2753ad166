package fsys

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func create(t *testing.T, files FS, path string) *File {
	t.Helper()
	file, err := files.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	check(t, err)
	t.Cleanup(file.Drop)
	return file
}

func errorOf[T any](_ T, err error) error { return err }

func TestTheHookCanFailEveryOperation(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "a")
	check(t, os.WriteFile(path, []byte("kept"), 0o666))
	opened, err := os.OpenFile(path, os.O_RDWR, 0)
	check(t, err)
	injected := errors.New("injected fault")
	files := FS{Before: func(string, string) error { return injected }}
	file := files.Wrap(opened)
	for name, err := range map[string]error{
		"Open":      errorOf(files.Open(path)),
		"ReadDir":   errorOf(files.ReadDir(dir)),
		"Stat":      errorOf(files.Stat(path)),
		"Resolve":   errorOf(files.Resolve(path)),
		"Temp":      errorOf(files.Temp(dir)),
		"Rename":    files.Rename(path, path+"2"),
		"Remove":    files.Remove(path),
		"RemoveAll": files.RemoveAll(path),
		"MkdirAll":  files.MkdirAll(dir),
		"SyncDir":   files.SyncDir(dir),
		"Read":      errorOf(file.Read(make([]byte, 1))),
		"ReadAt":    errorOf(file.ReadAt(make([]byte, 1), 0)),
		"Write":     errorOf(file.Write([]byte("x"))),
		"WriteAt":   errorOf(file.WriteAt([]byte("x"), 0)),
		"TryLock":   errorOf(file.TryLock()),
		"Sync":      file.Sync(),
		"Empty":     file.Empty(),
		"Close":     file.Close(),
	} {
		if !errors.Is(err, injected) {
			t.Errorf("%s gives %v", name, err)
		}
	}
	content, err := os.ReadFile(path)
	if err != nil || string(content) != "kept" {
		t.Errorf("the file holds %q, %v", content, err)
	}
	if err := opened.Close(); !errors.Is(err, os.ErrClosed) {
		t.Error("a failed Close left the file open")
	}
}

func TestRemovingAMissingFileSucceeds(t *testing.T) {
	check(t, FS{}.Remove(filepath.Join(t.TempDir(), "missing")))
}

func TestATempFileCanBeEmptiedAndLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	file, err := FS{}.Temp(dir)
	check(t, err)
	check(t, errorOf(file.Write([]byte("the first try"))))
	check(t, file.Empty())
	check(t, errorOf(file.Write([]byte("second"))))
	content, err := io.ReadAll(io.NewSectionReader(file, 0, 100))
	if err != nil || string(content) != "second" {
		t.Errorf("it holds %q, %v", content, err)
	}
	check(t, file.Close())
	entries, err := os.ReadDir(dir)
	if err != nil || len(entries) > 0 {
		t.Errorf("it leaves %v, %v", entries, err)
	}
}

func TestALockIsGrantedToOneFileAtATime(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	expect := func(file *File, want bool) {
		t.Helper()
		granted, err := file.TryLock()
		if err != nil || granted != want {
			t.Fatalf("granted: %t, %v", granted, err)
		}
	}
	first := create(t, FS{}, path)
	second := create(t, FS{}, path)
	expect(first, true)
	expect(second, false)
	first.Drop()
	expect(second, true)
}

func TestResolveFollowsLinksToWhatDoesNotExistYet(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	at := func(relative string) string { return filepath.Join(dir, relative) }
	check(t, os.Mkdir(at("real"), 0o777))
	links := map[string]string{"folder": "real", "dangling": "folder/new", "twice": at("dangling"), "loop": "loop"}
	for link, target := range links {
		if err := os.Symlink(target, at(link)); err != nil {
			t.Skip("links cannot be made here:", err)
		}
	}
	for path, want := range map[string]string{
		"folder": "real", "folder/a/b": "real/a/b", "dangling": "real/new", "twice": "real/new", "free": "free",
	} {
		got, err := FS{}.Resolve(at(path))
		if err != nil || got != at(want) {
			t.Errorf("%s gives %s, %v", path, got, err)
		}
	}
	if _, err := (FS{}).Resolve(at("loop")); err == nil {
		t.Error("a loop was resolved")
	}
}

func TestInterruptibleAbandonsABlockedCall(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	stop := errors.New("stop")
	_, err := Interruptible(ctx, func() (int, error) {
		cancel(stop)
		<-t.Context().Done()
		return 1, nil
	})
	if !errors.Is(err, stop) {
		t.Errorf("got %v", err)
	}
}

func TestCannotWriteNamesOnlyTheGivenPath(t *testing.T) {
	err := CannotWrite("out.csv", &os.PathError{Op: "open", Path: ".hidden", Err: os.ErrPermission})
	if err.Error() != "cannot write out.csv: permission denied" || !errors.Is(err, os.ErrPermission) {
		t.Errorf("got %v", err)
	}
	check(t, CannotWrite("out.csv", nil))
}
