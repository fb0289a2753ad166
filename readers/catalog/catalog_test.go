package catalog

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"tsthin/internal/manifest"
	"tsthin/internal/store/disk"
	"tsthin/internal/table"
	"tsthin/readers"
	"tsthin/readers/discover"
)

func write(t *testing.T, path string, content []byte) {
	t.Helper()
	if err := os.WriteFile(path, content, 0o666); err != nil {
		t.Fatal(err)
	}
}

// newFolder writes a file for each content. They are named a.csv, b.csv and so on.
func newFolder(t *testing.T, contents ...string) string {
	folder := t.TempDir()
	for i, content := range contents {
		write(t, filepath.Join(folder, string(rune('a'+i))+".csv"), []byte(content))
	}
	return folder
}

func load(t *testing.T, folder string, flags ReadingFlags) *Catalog {
	t.Helper()
	inputs, err := discover.Find(disk.Store{}, []string{folder}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return Load(disk.Store{}, inputs, flags)
}

// inspect loads a folder's catalog, and reads the files that it has no facts of.
func inspect(t *testing.T, folder string, columns ...string) *Catalog {
	t.Helper()
	c := load(t, folder, ReadingFlags{})
	question := Question{Columns: columns, Time: table.TimeOptional, IsAnswered: func(file *File) bool { return file.Facts != nil }}
	if err := c.Inspect(t.Context(), readers.Options{Store: disk.Store{}}, question); err != nil {
		t.Fatal(err)
	}
	return c
}

func indexOf(t *testing.T, c *Catalog, choices map[string][]bool) []byte {
	t.Helper()
	content, err := c.Index(choices)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestFacts(t *testing.T) {
	c := inspect(t, newFolder(t, "time,k\n5,x\n3,x\n", "time,k\n7,x\n8,y\nlate,y\n", "", "time,k\n9.5,\n"), "k")
	for i, want := range []struct {
		rows, badRows, least, greatest int64
		value                          *string
	}{
		{rows: 2, least: 3e9, greatest: 5e9, value: new("x")},
		{rows: 3, badRows: 1, least: 7e9, greatest: 8e9},
		{},
		{rows: 1, least: 9.5e9, greatest: 9.5e9},
	} {
		facts := c.Files[i].Facts
		var times table.TimeSpan
		if facts.Times != nil {
			times = *facts.Times
		}
		countsAgree := facts.Rows == want.rows && facts.BadRows == want.badRows
		timesAgree := times.Least == want.least && times.Greatest == want.greatest
		if !countsAgree || !timesAgree || !reflect.DeepEqual(facts.Values, map[string]*string{"k": want.value}) {
			t.Errorf("file %d has %+v and %+v, want %+v", i, facts, times, want)
		}
	}
}

func TestALaterDoubtIsSettledForAllFiles(t *testing.T) {
	c := inspect(t, newFolder(t, "time,v\n"+strings.Repeat("1,1\n", 2000), "time,v\n2.5,1\n"))
	if first := c.Files[0].Facts; first.Rows != 2000 || first.Times.Scale != 9 || first.Times.Least != 1e9 {
		t.Errorf("got %+v and %+v", first, first.Times)
	}
}

func TestTheStoredIndexIsWrittenByteForByte(t *testing.T) {
	stored := os.DirFS("../../golden/stored/v1/csv")
	folder := t.TempDir()
	if err := os.CopyFS(folder, stored); err != nil {
		t.Fatal(err)
	}
	for _, file := range load(t, folder, nil).Files {
		if err := os.Chtimes(file.Path, time.Time{}, time.Date(2026, 1, 3, 0, 0, 0, 0, time.UTC)); err != nil {
			t.Fatal(err)
		}
	}
	path := filepath.Join(folder, manifest.IndexName)
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	// The facts come first from the stored index, and then from the files.
	for _, wantInspected := range []int64{0, 3} {
		c := inspect(t, folder)
		got := indexOf(t, c, map[string][]bool{"daily": {true, true, false}})
		if c.Inspected != wantInspected || !bytes.Equal(got, want) {
			t.Errorf("after reading %d files, the index is %s", c.Inspected, got)
		}
		write(t, path, nil)
	}
}

func TestAnIndexIsTrustedOnlyWhileItHolds(t *testing.T) {
	folder := newFolder(t, "time,v\n1,1\n", "time,v\n2,1\n")
	path := filepath.Join(folder, manifest.IndexName)
	content := indexOf(t, inspect(t, folder), nil)
	write(t, path, bytes.Replace(content, []byte(`"greatest":2`), []byte(`"greatest":3`), 1))
	if load(t, folder, nil).Files[0].Facts != nil {
		t.Error("a damaged index was trusted")
	}
	write(t, path, content)
	if load(t, folder, ReadingFlags{"time": {"v"}}).Files[0].Facts != nil {
		t.Error("an index made with other flags was trusted")
	}
	write(t, filepath.Join(folder, "b.csv"), []byte("time,v\n20,1\n"))
	if c := inspect(t, folder); c.Inspected != 1 || c.Files[1].Facts.Times.Least != 20 {
		t.Errorf("read %d files, and found %+v", c.Inspected, c.Files[1].Facts.Times)
	}
}

func TestPruning(t *testing.T) {
	folder := newFolder(t, "time,v\n1,1\n2,1\n", "time,v\n3,1\n4,1\n", "time,v\n5,1\n6,1\n")
	withBadRow := newFolder(t, "time,v\n1,1\n", "time,v\n2,1\nlate,1\n", "time,v\n3,1\n")
	for _, c := range []struct{ folder, from, to, key, read string }{
		{folder: folder, from: "4", read: "bc"},
		{folder: folder, from: "5", read: "c"},
		{folder: folder, to: "3", read: "a"},
		{folder: folder, to: "3.1", read: "ab"},
		{folder: folder, from: "3", to: "5", read: "b"},
		{folder: folder, from: "9", read: "a"},
		{folder: folder, from: "9", key: "TIME", read: "abc"},
		{folder: withBadRow, from: "3", read: "bc"},
	} {
		files := inspect(t, c.folder)
		files.Prune(Bounds{From: c.from, To: c.to}, []string{c.key})
		read := ""
		for _, in := range files.Inputs() {
			if in.Pruned == nil {
				read += in.Relative()[:1]
			}
		}
		if read != c.read {
			t.Errorf("%+v reads %s", c, read)
		}
	}
}

func TestKeep(t *testing.T) {
	c := load(t, newFolder(t, "1", "2", "3"), nil)
	unchosen := c.Keep([]bool{true, false, true})
	if len(unchosen) != 1 || unchosen[0].Relative() != "b.csv" || len(c.Files) != 2 || c.Files[1].Relative() != "c.csv" {
		t.Errorf("kept %v, and not %v", c.Files, unchosen)
	}
}
