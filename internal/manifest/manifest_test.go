package manifest

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"tsthin/internal/fault"
	"tsthin/internal/store/disk"
)

func readText(t *testing.T, content string) (*Manifest, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), Name)
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return Read(disk.Store{}, path)
}

func TestTheStoredFormStaysTheSame(t *testing.T) {
	m := &Manifest{
		Version: 1,
		Rows:    2,
		Files:   []File{{Path: "k=ö/part-000000.csv", Rows: 2, Bytes: 9, SHA256: "ab"}},
		Layout:  &Layout{Columns: []string{"<a&b>\u2028\x01"}, Delimiter: "\t"},
	}
	want := `{
  "version": 1,
  "rows": 2,
  "files": [
    {
      "path": "k=ö/part-000000.csv",
      "rows": 2,
      "bytes": 9,
      "sha256": "ab"
    }
  ],
  "layout": {
    "columns": [
      "\u003ca\u0026b\u003e\u2028\u0001"
    ],
    "delimiter": "\t"
  }
}
`
	if got := string(m.Encode()); got != want {
		t.Errorf("got\n%s", got)
	}
	back, err := readText(t, want)
	if err != nil || !reflect.DeepEqual(back, m) {
		t.Errorf("it reads back as %+v, %v", back, err)
	}
}

func TestTheStoredFormOfEmptyLists(t *testing.T) {
	m := Manifest{Version: 1, Layout: &Layout{}}
	want := "{\n  \"version\": 1,\n  \"rows\": 0,\n  \"files\": [],\n  \"layout\": {\n    \"columns\": null\n  }\n}\n"
	if got := string(m.Encode()); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestReadAcceptsLooseJSON(t *testing.T) {
	for _, content := range []string{
		`{"version":1,"rows":3,"later":{"a":1}}`,
		`{"Version":1,"ROWS":3}`,
		`{"version":1,"rows":2,"rows":3,"files":null}`,
		"{\"version\":1,\"rows\":3,\"note\":\"\xff\"}",
	} {
		m, err := readText(t, content)
		if err != nil || m.Rows != 3 {
			t.Errorf("%s gives %+v, %v", content, m, err)
		}
	}
}

func TestReadRefuses(t *testing.T) {
	for content, want := range map[string]string{
		``:                         "not a manifest",
		`{}`:                       "not a manifest",
		`{"version":1} x`:          "not a manifest",
		`{"version":1,"rows":"3"}`: "not a manifest",
		`{"version":2}`:            "needs a later tsthin",
		`{"version":1,"files":[{"path":"../a"}]}`: "outside its folder",
		`{"version":1,"files":[{"path":"/a"}]}`:   "outside its folder",
	} {
		_, err := readText(t, content)
		if err == nil || fault.KindOf(err) != fault.KindData || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", content, err)
		}
	}
}

func TestAMissingManifestIsNoError(t *testing.T) {
	m, err := Read(disk.Store{}, filepath.Join(t.TempDir(), Name))
	if m != nil || err != nil {
		t.Errorf("got %+v, %v", m, err)
	}
}

func TestMismatch(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a"), []byte("abc"), 0o666); err != nil {
		t.Fatal(err)
	}
	const sum = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
	for want, entry := range map[string]File{
		"":                     {Path: "a", Bytes: 3, SHA256: sum},
		"is missing":           {Path: "b", Bytes: 3, SHA256: sum},
		"has 3 bytes, not 4":   {Path: "a", Bytes: 4, SHA256: sum},
		"has another checksum": {Path: "a", Bytes: 3, SHA256: "00"},
	} {
		got, err := entry.Mismatch(disk.Store{}, dir)
		if err != nil || got != want {
			t.Errorf("%+v gives %q, %v", entry, got, err)
		}
	}
}
