package disk

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tsthin/internal/store"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestASecondWriterOfAFileIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	first, err := Store{}.Replace(path)
	check(t, err)
	defer first.Abort()
	if err := store.WriteFile(Store{}, path, nil); !errors.Is(err, store.ErrBusy) {
		t.Errorf("got %v", err)
	}
	check(t, first.Commit())
}

func TestTheHiddenFileOfAKilledRunIsReplaced(t *testing.T) {
	for _, name := range []string{"out", strings.Repeat("n", 250)} {
		dir := t.TempDir()
		path := filepath.Join(dir, name)
		check(t, os.WriteFile(hiddenPath(path), []byte("half of an earlier result"), 0o666))
		check(t, store.WriteFile(Store{}, path, []byte("new")))
		content, err := os.ReadFile(path)
		check(t, err)
		entries, err := os.ReadDir(dir)
		check(t, err)
		if string(content) != "new" || len(entries) != 1 {
			t.Errorf("it leaves %q among %v", content, entries)
		}
	}
}
