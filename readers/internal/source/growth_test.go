package source

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"time"
)

func appendTo(t *testing.T, path, more string) {
	t.Helper()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	must(t, err)
	_, err = file.WriteString(more)
	must(t, err)
	must(t, file.Close())
}

// rewrite also moves the file's time, which a coarse clock might leave as it was.
func rewrite(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.WriteFile(path, []byte(content), 0o666))
	must(t, os.Chtimes(path, time.Time{}, time.Now().Add(time.Hour)))
}

func TestChangedFileIsRefused(t *testing.T) {
	content := strings.Repeat("1,2\n", 500)
	for name, test := range map[string]struct {
		content string
		rename  bool
		want    string
	}{
		"shorter":              {content: content[4:], want: "was cut short"},
		"as long":              {content: content[:1000] + "3" + content[1001:], want: "was rewritten"},
		"longer, other start":  {content: "3" + content[1:] + "5,6\n", want: "was rewritten"},
		"longer, other end":    {content: content[4:] + "3,4\n5,6\n", want: "was rewritten"},
		"another of that name": {content: content, rename: true, want: "was replaced"},
	} {
		t.Run(name, func(t *testing.T) {
			src := fileSource(t, content)
			wantContent(t, src, content)
			must(t, src.Verify())
			if test.rename {
				must(t, os.Rename(src.Name, src.Name+".1"))
			}
			rewrite(t, src.Name, test.content)
			wantError(t, src.Verify(), test.want)
			_, err := readAll(src, false)
			wantError(t, err, test.want)
		})
	}
}

func TestFileThatIsCutWhileOpen(t *testing.T) {
	src := fileSource(t, noise(1000))
	stream, err := src.Open(false)
	must(t, err)
	defer stream.Close()
	must(t, os.Truncate(src.Name, 600))
	_, err = io.ReadAll(stream)
	wantError(t, err, "was cut short")
}

func TestGrownFileIsReadAsItWasFound(t *testing.T) {
	src := fileSource(t, "1,2\n")
	wantContent(t, src, "1,2\n")
	appendTo(t, src.Name, "3,4\n")
	wantContent(t, src, "1,2\n")
	must(t, src.Verify())
}

func TestUnendedRecordIsTakenBackIfTheFileGrows(t *testing.T) {
	src := fileSource(t, "1,2")
	wantContent(t, src, "1,2")
	if takes := src.TakesUnended(); !takes {
		t.Fatal("the last record of a still file is left out")
	}
	must(t, src.Verify())

	appendTo(t, src.Name, "5\n")
	if err := src.Verify(); !errors.Is(err, ErrGrew) {
		t.Fatalf("the error is %v", err)
	}
	if takes := src.TakesUnended(); takes {
		t.Fatal("half a record is taken")
	}
	must(t, src.Verify())
}
