package source

import (
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/charmap"

	"tsthin/internal/fault"
	"tsthin/internal/store/disk"
	"tsthin/internal/table"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("the error is %v, want one with %q", err, text)
	}
}

// noise returns bytes that do not compress, and in which a misplaced stretch shows.
func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return string(data)
}

func fileSource(t *testing.T, content string) *Source {
	t.Helper()
	path := filepath.Join(t.TempDir(), "in")
	must(t, os.WriteFile(path, []byte(content), 0o666))
	info, err := os.Stat(path)
	must(t, err)
	settings := &Settings{Store: disk.Store{}, TempDir: t.TempDir(), Progress: new(atomic.Int64)}
	src, err := New(t.Context(), settings, path, info, nil, 0)
	must(t, err)
	t.Cleanup(src.Close)
	return src
}

func stdinSource(t *testing.T, stdin *os.File, live bool) *Source {
	t.Helper()
	t.Cleanup(func() { _ = stdin.Close() })
	info, err := stdin.Stat()
	must(t, err)
	settings := &Settings{TempDir: t.TempDir(), Live: live, Progress: new(atomic.Int64)}
	src, err := New(t.Context(), settings, "stdin", info, stdin, 0)
	must(t, err)
	t.Cleanup(src.Close)
	return src
}

func pipeSource(t *testing.T, content string) *Source {
	t.Helper()
	reader, writer, err := os.Pipe()
	must(t, err)
	go func() {
		// The write fails only if the test ends without reading it all.
		_, _ = writer.WriteString(content)
		_ = writer.Close()
	}()
	return stdinSource(t, reader, false)
}

var sourceKinds = map[string]func(*testing.T, string) *Source{"file": fileSource, "pipe": pipeSource}

func readAll(src *Source, stopsAtCopyLimit bool) (string, error) {
	stream, err := src.Open(stopsAtCopyLimit)
	if err != nil {
		return "", err
	}
	defer stream.Close()
	content, err := io.ReadAll(stream)
	return string(content), err
}

func identifyAndRead(src *Source) (string, error) {
	if _, err := src.Identify(); err != nil {
		return "", err
	}
	return readAll(src, false)
}

func wantContent(t *testing.T, src *Source, want string) {
	t.Helper()
	got, err := readAll(src, false)
	must(t, err)
	if got != want {
		t.Fatalf("read the %d bytes %.40q, want the %d bytes %.40q", len(got), got, len(want), want)
	}
}

func TestStdinIsReadFromWhereTheShellLeftIt(t *testing.T) {
	stdin, err := os.Open(fileSource(t, "title\nt,v\n").Name)
	must(t, err)
	_, err = stdin.Seek(6, io.SeekStart)
	must(t, err)
	src := stdinSource(t, stdin, false)
	wantContent(t, src, "t,v\n")
	wantContent(t, src, "t,v\n")
	if src.Size() != 4 || src.settings.Progress.Load() != 8 {
		t.Errorf("the size is %d and the progress %d, want 4 and 8", src.Size(), src.settings.Progress.Load())
	}
}

func TestTextBecomesUTF8(t *testing.T) {
	for _, test := range []struct {
		stored, want string
		latin1       bool
	}{
		{stored: "\xff\xfe\xb0\x00C\x00", want: "°C"},
		{stored: "\xfe\xff\x00\xb0\x00C", want: "°C"},
		{stored: "\xb0C", latin1: true, want: "°C"},
		{stored: "\xff\xfe\xb0\x00C\x00", latin1: true, want: "°C"},
		{stored: gzipped("\xff\xfe\xb0\x00C\x00"), want: "°C"},
		{stored: BOM + "°C", want: BOM + "°C"},
		{stored: "PAR1\x15\x00\xb0", latin1: true, want: "PAR1\x15\x00\xb0"},
	} {
		src := fileSource(t, test.stored)
		if test.latin1 {
			src.settings.Encoding = charmap.ISO8859_1
		}
		head, err := src.Identify()
		must(t, err)
		if string(head) != test.want {
			t.Errorf("%q starts with %q, want %q", test.stored, head, test.want)
		}
		wantContent(t, src, test.want)
	}
}

func TestReadMoreSaysWhyItStopped(t *testing.T) {
	for _, test := range []struct {
		fill fillFunc
		size int
		want string
		stop Stop
	}{
		{fill: fillWhole, size: 3, want: ">ab", stop: Filled},
		{fill: fillWhole, size: 9, want: ">abc", stop: Ended},
		{fill: fillWithArrived, size: 9, want: ">a", stop: Paused},
		{fill: fillWithArrived, size: 2, want: ">a", stop: Paused},
	} {
		stream := Stream{Reader: iotest.OneByteReader(strings.NewReader("abc")), fill: test.fill}
		got, stop, err := stream.ReadMore([]byte(">"), test.size)
		if string(got) != test.want || stop != test.stop || err != nil {
			t.Errorf("got %q, stop %d and %v, want %q and stop %d", got, stop, err, test.want, test.stop)
		}
	}
}

func TestReadMoreKeepsAnErrorThatComesWithTheLastBytes(t *testing.T) {
	broken := errors.New("broken")
	read := func(data []byte) (int, error) { return len(data), broken }
	stream := Stream{Reader: readFunc(read), fill: fillWhole}
	if _, _, err := stream.ReadMore(nil, 4); !errors.Is(err, broken) {
		t.Errorf("the error is %v", err)
	}
}

func TestLiveSourceIsIdentifiedByWhatHasArrived(t *testing.T) {
	reader, writer, err := os.Pipe()
	must(t, err)
	must(t, writer.Close())
	src := stdinSource(t, reader, true)
	// Nothing after the fourth byte of text may be asked for.
	arrived := iotest.OneByteReader(strings.NewReader("\n\nt,v1"))
	src.pipe.stream = io.MultiReader(arrived, iotest.ErrReader(errors.New("this read would wait")))
	head, err := src.Identify()
	if string(head) != "\n\nt,v1" || err != nil {
		t.Errorf("the head is %q, with %v", head, err)
	}
}

func TestFormatOf(t *testing.T) {
	src := &Source{Name: "in"}
	for head, want := range map[string]table.Format{
		"":                      "",
		"[\n{\"t\":1}":          table.JSONArray,
		"[ ]":                   table.JSONArray,
		"t,v\n":                 table.CSV,
		"PAR1,PAR2\n":           table.CSV,
		"[time],[value]\n":      table.CSV,
		"a\x00b,c\n":            table.CSV,
		"PAR1\x15\x04":          table.Parquet,
		BOM + " {\"t\":1}":      table.NDJSON,
		"\"v\":2}\n{\"t\":1}\n": table.NDJSON,
	} {
		if got, err := src.FormatOf([]byte(head)); got != want || err != nil {
			t.Errorf("%q is %q, with %v; want %q", head, got, err, want)
		}
	}
	for head, want := range map[string]string{
		"PK\x03\x04":            "in is a zip archive",
		"\n<!doctype html>":     "in is an HTML or XML document",
		"t\x00,\x00v\x00\n\x00": "in is binary data",
		"BZh11AY&SY":            "in is compressed with bzip2",
		"BZh91AY&SY":            "in is compressed with bzip2",
		"[[1,2]]":               "in is a JSON array",
		"[1.5, 2]":              "in is a JSON array",
	} {
		_, err := src.FormatOf([]byte(head))
		wantError(t, err, want)
		if fault.KindOf(err) != fault.KindData {
			t.Errorf("%v is no fault of the data", err)
		}
	}
}
