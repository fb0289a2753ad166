package commit

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"tsthin/internal/fault"
	"tsthin/internal/fsys"
	"tsthin/internal/manifest"
	"tsthin/internal/store"
	"tsthin/internal/store/disk"
	"tsthin/writers/internal/parts"
)

// The content of two results, by path. One part is replaced, one deleted and one added.
var (
	oldChunks = map[string]string{"k=a/part-000000.csv": "old a", "k=b/part-000000.csv": "old b"}
	newChunks = map[string]string{"k=a/part-000000.csv": "new a", "k=c/part-000000.csv": "new c"}
)

// publish replaces all that a folder holds.
func publish(files fsys.FS, dir string, chunks map[string]string) error {
	folder, err := OpenFolder(disk.Store{FS: files}, dir, nil)
	if err != nil {
		return err
	}
	defer folder.Release()
	if err := folder.ClearStage(); err != nil {
		return err
	}
	for _, path := range slices.Sorted(maps.Keys(chunks)) {
		chunk, err := folder.Stage(path)
		if err != nil {
			return err
		}
		if _, err := chunk.Write([]byte(chunks[path])); err != nil {
			chunk.Abandon()
			return err
		}
		folder.Finish(chunk, 1)
	}
	return folder.Commit(func() (parts.Plan, error) {
		return parts.Rule{Replace: parts.All}.Plan(folder.Stored(), folder.Staged(), nil)
	})
}

// published returns all that a folder holds after a run without faults.
func published(t *testing.T, dir string, chunks map[string]string) map[string]string {
	t.Helper()
	check(t, publish(fsys.FS{}, dir, chunks))
	return snapshot(t, dir)
}

func visible(files map[string]string) map[string]string {
	files = maps.Clone(files)
	maps.DeleteFunc(files, func(path, _ string) bool { return strings.HasPrefix(path, ".") })
	return files
}

func TestACommitLeavesOnlyItsChunksAndTheirManifest(t *testing.T) {
	dir := t.TempDir()
	published(t, dir, oldChunks)
	got := published(t, dir, newChunks)
	delete(got, manifest.Name)
	if !maps.Equal(got, newChunks) {
		t.Errorf("it leaves %q", got)
	}
	if _, err := os.Stat(filepath.Join(dir, "k=b")); err == nil {
		t.Error("an empty key folder stays")
	}
	m, err := manifest.Read(disk.Store{}, filepath.Join(dir, manifest.Name))
	check(t, err)
	if m.Rows != 2 || len(m.Files) != 2 {
		t.Errorf("the manifest is %+v", m)
	}
	for _, chunk := range m.Files {
		mismatch, err := chunk.Mismatch(disk.Store{}, dir)
		if err != nil || mismatch != "" {
			t.Errorf("%s %s, %v", chunk.Path, mismatch, err)
		}
	}
}

func TestAFailedCommitIsUndone(t *testing.T) {
	dir := t.TempDir()
	after := published(t, dir, newChunks)
	failEach(false, func(f *faults) {
		before := published(t, dir, oldChunks)
		err := publish(f.files(), dir, newChunks)
		got := snapshot(t, dir)
		if err != nil && !maps.Equal(got, before) || err == nil && !maps.Equal(visible(got), after) {
			t.Fatalf("operation %d gives %v, and leaves %q", f.at, err, got)
		}
	})
}

func TestACrashLeavesAWholeResultOrAJournal(t *testing.T) {
	dir := t.TempDir()
	after := published(t, dir, newChunks)
	failEach(true, func(f *faults) {
		before := published(t, dir, oldChunks)
		_ = publish(f.files(), dir, newChunks)
		got := snapshot(t, dir)
		isWhole := maps.Equal(visible(got), before) || maps.Equal(visible(got), after)
		isMarked := got[manifest.JournalName] != "" && got[manifest.Name] == ""
		if !isWhole && !isMarked {
			t.Fatalf("a crash at operation %d leaves %q", f.at, got)
		}
		if got := published(t, dir, newChunks); !maps.Equal(got, after) {
			t.Fatalf("after a crash at operation %d, a rerun leaves %q", f.at, got)
		}
	})
}

// failingRename fails the first rename to a path that contains a text and, if crash is set, all that follows.
func failingRename(to string, crash bool) fsys.FS {
	failed := false
	return fsys.FS{Before: func(operation, path string) error {
		isTarget := operation == "rename" && strings.Contains(path, to)
		if isTarget && !failed {
			failed = true
			return errors.New("injected fault")
		}
		if failed && crash {
			return errors.New("injected crash")
		}
		return nil
	}}
}

func TestTheJournalOfACrashSurvivesAFailedRerun(t *testing.T) {
	dir := t.TempDir()
	published(t, dir, oldChunks)
	for _, crash := range []bool{true, false} {
		if err := publish(failingRename("k=c", crash), dir, newChunks); err == nil {
			t.Fatal("the run did not fail")
		}
		folder, err := OpenFolder(disk.Store{}, dir, nil)
		check(t, err)
		folder.Release()
		stored := folder.Stored()
		hasArrived := len(stored.Chunks) == 1 && stored.Chunks[0].Path == "k=a/part-000000.csv"
		if !folder.HasResult() || !hasArrived || !slices.Equal(stored.Torn, []string{"k=c/part-000000.csv"}) {
			t.Errorf("crash: %t, the folder has %+v", crash, stored)
		}
	}
}

// A power cut loses what was not synced, which no injected fault can show. So this test reads the order itself.
func TestEachStepIsSyncedBeforeTheNext(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	published(t, dir, map[string]string{"part-000000.csv": "old"})
	var mutex sync.Mutex
	var got []string
	files := fsys.FS{Before: func(operation, path string) error {
		mutex.Lock()
		defer mutex.Unlock()
		if operation == "sync" || operation == "rename" {
			got = append(got, operation+" ."+filepath.ToSlash(strings.TrimPrefix(path, dir)))
		}
		return nil
	}}
	check(t, publish(files, dir, map[string]string{"part-000000.csv": "new"}))
	want := []string{
		"sync ./.tsthin-stage/new0", "sync ./.tsthin-stage/journal", "sync ./.tsthin-stage/manifest",
		"rename ./.tsthin-journal", "sync .",
		"rename ./.tsthin-stage/old manifest", "sync .",
		"rename ./.tsthin-stage/old0", "sync .",
		"rename ./part-000000.csv", "sync .",
		"rename ./_manifest.json", "sync .",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAFolderIsLockedAndGoesIfNothingIsCommitted(t *testing.T) {
	parent := t.TempDir()
	dir := filepath.Join(parent, "a", "b")
	folder, err := OpenFolder(disk.Store{}, dir, nil)
	check(t, err)
	if err := publish(fsys.FS{}, dir, newChunks); !errors.Is(err, store.ErrBusy) {
		t.Errorf("a second run gives %v", err)
	}
	folder.Release()
	entries, err := os.ReadDir(parent)
	if err != nil || len(entries) > 0 {
		t.Errorf("it leaves %v, %v", entries, err)
	}
}

func TestAForeignFileIsRefusedEvenIfItComesLate(t *testing.T) {
	dir := t.TempDir()
	folder, err := OpenFolder(disk.Store{}, dir, nil)
	check(t, err)
	defer folder.Release()
	check(t, folder.ClearStage())
	check(t, os.WriteFile(filepath.Join(dir, "notes.txt"), nil, 0o666))
	err = folder.Commit(func() (parts.Plan, error) { return parts.Plan{}, nil })
	if err == nil || fault.KindOf(err) != fault.KindUsage || !strings.Contains(err.Error(), "notes.txt") {
		t.Errorf("got %v", err)
	}
}

func TestOldChunksThatCannotBePutBackStayInTheStage(t *testing.T) {
	dir := t.TempDir()
	published(t, dir, oldChunks)
	files := fsys.FS{Before: func(operation, path string) error {
		if operation == "rename" && strings.Contains(path, "k=") {
			return errors.New("injected fault")
		}
		return nil
	}}
	err := publish(files, dir, newChunks)
	got := snapshot(t, dir)
	isKept := got[".tsthin-stage/old0"] == "old a" && got[manifest.JournalName] != ""
	if !isKept || !strings.Contains(fmt.Sprint(err), "half written") {
		t.Errorf("it gives %v, and leaves %q", err, got)
	}
}
