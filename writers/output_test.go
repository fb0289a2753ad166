package writers

import (
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"tsthin/internal/manifest"
	"tsthin/internal/spill"
	"tsthin/internal/store/disk"
	"tsthin/internal/table"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return string(content)
}

// openCSV opens an output whose stdout is a file.
func openCSV(t *testing.T, options Options) *Output {
	t.Helper()
	stdout, err := os.Create(filepath.Join(t.TempDir(), "stdout"))
	check(t, err)
	t.Cleanup(func() { check(t, stdout.Close()) })
	options.Stdout = stdout
	options.Budget = &spill.Budget{Limit: 16 << 20, TempDir: t.TempDir()}
	options.Store = disk.Store{}
	o, err := Open(t.Context(), options, nil, nil)
	check(t, err)
	t.Cleanup(o.Abort)
	_, err = o.Choose(table.CSV)
	check(t, err)
	return o
}

// attemptWith starts an attempt, and writes a row for each key with its number. An empty key is null.
func attemptWith(t *testing.T, o *Output, keys ...string) *Attempt {
	t.Helper()
	a, err := o.Begin(Schema{Columns: []table.Column{{Name: "k"}, {Name: "n"}}})
	check(t, err)
	encoder := a.NewEncoder()
	var rows, labels Encoded
	for i, key := range keys {
		cells := []table.Cell{{}, {Kind: table.Number, Text: []byte(strconv.Itoa(i))}}
		if key != "" {
			cells[0] = table.Cell{Kind: table.Untyped, Text: []byte(key)}
		}
		rows.Data, err = encoder.Append(rows.Data, nil, cells)
		check(t, err)
		rows.End()
		labels.Data = a.AppendLabel(labels.Data, cells, nil)
		labels.End()
	}
	check(t, a.Write(rows, labels))
	return a
}

func commitAttempt(t *testing.T, a *Attempt) []string {
	t.Helper()
	notes, err := a.Commit()
	check(t, err)
	return notes
}

// expectChunks compares the chunks in a folder's manifest, without their header, with those wanted.
func expectChunks(t *testing.T, options Options, want map[string]string) {
	t.Helper()
	m, err := manifest.Read(disk.Store{}, filepath.Join(options.Path, manifest.Name))
	check(t, err)
	got := map[string]string{}
	for _, chunk := range m.Files {
		rows := strings.TrimPrefix(readFile(t, filepath.Join(options.Path, chunk.Path)), "k,n\n")
		if int64(strings.Count(rows, "\n")) != chunk.Rows {
			t.Errorf("%+v holds %q", chunk, rows)
		}
		got[chunk.Path] = rows
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestOnlyTheLastAttemptIsWritten(t *testing.T) {
	dir := t.TempDir()
	for name, options := range map[string]Options{
		"":                       {},
		"out.csv":                {Path: filepath.Join(dir, "out.csv")},
		"chunks/part-000000.csv": {Path: filepath.Join(dir, "chunks"), ChunkRows: 2},
	} {
		o := openCSV(t, options)
		check(t, attemptWith(t, o, "a", "b", "c").Flush())
		if !o.CanRetract() {
			t.Fatalf("%q cannot be retracted", name)
		}
		commitAttempt(t, attemptWith(t, o, "z"))
		path := filepath.Join(dir, name)
		if name == "" {
			path = o.options.Stdout.Name()
		}
		if got := readFile(t, path); got != "k,n\nz,0\n" {
			t.Errorf("%q holds %q", name, got)
		}
	}
}

func TestALiveStreamShowsRowsAtOnce(t *testing.T) {
	o := openCSV(t, Options{Live: true})
	check(t, attemptWith(t, o, "a").Flush())
	if got := readFile(t, o.options.Stdout.Name()); got != "k,n\na,0\n" || o.CanRetract() {
		t.Errorf("stdout has %q; it can be retracted: %t", got, o.CanRetract())
	}
}

func TestChunksEndAtWhicheverLimitComesFirst(t *testing.T) {
	options := Options{Path: t.TempDir(), ChunkRows: 2, ChunkBytes: 16}
	long := strings.Repeat("x", 20)
	notes := commitAttempt(t, attemptWith(t, openCSV(t, options), "a", "b", "c", long, "e"))
	expectChunks(t, options, map[string]string{
		"part-000000.csv": "a,0\nb,1\n",
		"part-000001.csv": "c,2\n",
		"part-000002.csv": long + ",3\n",
		"part-000003.csv": "e,4\n",
	})
	if len(notes) != 1 || !strings.HasPrefix(notes[0], "1 row too large") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestEachLabelGetsItsRowsInOrder(t *testing.T) {
	options := Options{Path: t.TempDir(), SplitBy: []string{"k"}, ChunkRows: 2}
	commitAttempt(t, attemptWith(t, openCSV(t, options), "b", "a/c", "", " b", "b", " "))
	expectChunks(t, options, map[string]string{
		"k=b/part-000000.csv":                           "b,0\n\" b\",3\n",
		"k=b/part-000001.csv":                           "b,4\n",
		"k=a%2Fc/part-000000.csv":                       "a/c,1\n",
		"k=/part-000000.csv":                            "\" \",5\n",
		"k=" + table.NullPartition + "/part-000000.csv": ",2\n",
	})
}

func TestALabelReadsBack(t *testing.T) {
	a := &Attempt{SplitBy: []int{2, 0}}
	cells := []table.Cell{{}, {Kind: table.Number, Text: []byte("1")}, {Kind: table.String, Text: []byte(" x\x00")}}
	keys, period := parseLabel(a.AppendLabel(nil, cells, []byte("2026-01-02")), 2)
	if keys[0].Value != " x\x00" || keys[0].IsNull || !keys[1].IsNull || period != "2026-01-02" {
		t.Errorf("got %+v, %q", keys, period)
	}
}

// portionSink takes three rows at a time, once it is offered five.
type portionSink struct{ taken []byte }

func (s *portionSink) isEnough(rows Encoded) bool { return rows.Len() >= 5 }

func (s *portionSink) take(rows Encoded) (int, error) {
	count := min(3, rows.Len())
	s.taken = append(s.taken, rows.Slice(0, count).Bytes()...)
	return count, nil
}

func TestTheBacklogPassesOnEveryRowOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var b backlog
	var sink portionSink
	var want []byte
	var rows Encoded // reused, as callers do
	for range 200 {
		rows.Reset()
		for range random.IntN(8) {
			rows.Data = strconv.AppendInt(rows.Data, random.Int64N(1000), 10)
			rows.End()
		}
		want = append(want, rows.Bytes()...)
		pass := b.offer
		if random.IntN(20) == 0 {
			pass = b.drain
		}
		check(t, pass(&sink, rows))
	}
	check(t, b.drain(&sink, Encoded{}))
	if string(sink.taken) != string(want) {
		t.Errorf("got %s\nwant %s", sink.taken, want)
	}
}
