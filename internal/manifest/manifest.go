package manifest

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"tsthin/internal/fault"
	"tsthin/internal/store"
)

// The files that tsthin keeps in a folder beside the data.
const (
	Name        = "_manifest.json"
	IndexName   = "_index.json"
	JournalName = ".tsthin-journal"
)

// Version is the version of the format that is written.
const Version = 1

// storedSyntax fixes how a manifest is spelled and read, so that the same chunks give the same bytes in every release.
// It escapes <, > and &, writes a nil list as null, and matches keys in any case.
var storedSyntax = jsonv1.DefaultOptionsV1()

// Manifest is the content of a manifest or a journal. It is plain data, which goroutines may share for reading.
type Manifest struct {
	Version int    `json:"version"`
	Rows    int64  `json:"rows"`
	Files   []File `json:"files"`
	// Layout is nil if the folder is not split, or was written before layouts were recorded.
	Layout *Layout `json:"layout,omitempty"`
}

// Layout is what the chunks of a split folder have in common, beyond what their paths say.
type Layout struct {
	SplitEvery string   `json:"split_every,omitempty"`
	Zone       string   `json:"tz,omitempty"` // of the periods; empty for UTC
	Columns    []string `json:"columns"`
	Delimiter  string   `json:"delimiter,omitempty"` // of CSV
	Codec      string   `json:"codec,omitempty"`     // of Parquet
	TimeUnit   string   `json:"output_time,omitempty"`
}

// File is one chunk. Its path is relative to the folder, with forward slashes.
type File struct {
	Path   string `json:"path"`
	Rows   int64  `json:"rows"`
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256"`
	// These are the least and greatest time of its rows. They are empty if the job that wrote it read no times.
	FirstTime Time `json:"first_time,omitzero"`
	LastTime  Time `json:"last_time,omitzero"`
	// HasDecimalComma says that a point in its numbers stands between thousands, which the chunk alone might not show.
	HasDecimalComma bool `json:"decimal_comma,omitzero"`
}

// Time is a time in JSON: a number with all its digits, or a string with its quotes.
type Time string

// TimeOf makes a Time from a time that is spelled as a number or in RFC 3339.
func TimeOf(text []byte) Time {
	if jsontext.Value(text).IsValid() {
		return Time(text)
	}
	return Time(`"` + string(text) + `"`)
}

// MarshalJSON implements json.Marshaler.
func (t Time) MarshalJSON() ([]byte, error) { return []byte(t), nil }

// UnmarshalJSON implements json.Unmarshaler.
func (t *Time) UnmarshalJSON(value []byte) error {
	*t = Time(value)
	return nil
}

// CountRows adds up the rows of some chunks.
func CountRows(files []File) int64 {
	var rows int64
	for _, file := range files {
		rows += file.Rows
	}
	return rows
}

// Read loads a manifest or a journal. It returns nil if there is no file at path, and a data error if the file is neither.
func Read(files store.Store, path string) (*Manifest, error) {
	data, err := store.ReadFile(files, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var m Manifest
	err = json.Unmarshal(data, &m, storedSyntax)
	if err != nil || m.Version < 1 {
		return nil, fault.Data(path + " is not a manifest that tsthin wrote")
	}
	if m.Version > Version {
		return nil, fault.Data(fmt.Sprintf("%s has format version %d, which needs a later tsthin", path, m.Version))
	}
	for _, file := range m.Files {
		if !filepath.IsLocal(filepath.FromSlash(file.Path)) {
			return nil, fault.Data(fmt.Sprintf("%s names %s, which is outside its folder", path, fault.Quote(file.Path)))
		}
	}
	return &m, nil
}

// Encode returns the manifest as it is stored.
func (m *Manifest) Encode() []byte {
	stored := *m
	if stored.Files == nil {
		stored.Files = []File{}
	}
	data, _ := json.Marshal(stored, storedSyntax, jsontext.WithIndent("  ")) // Strings, integers and valid times cannot fail.
	return append(data, '\n')
}

// Mismatch says how the chunk in dir differs from its entry, or returns "".
func (f File) Mismatch(files store.Store, dir string) (string, error) {
	hash := sha256.New()
	size, err := files.Copy(hash, store.Join(dir, f.Path))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "is missing", nil
	case err != nil:
		return "", err
	case size != f.Bytes:
		return fmt.Sprintf("has %d bytes, not %d", size, f.Bytes), nil
	case hex.EncodeToString(hash.Sum(nil)) != f.SHA256:
		return "has another checksum", nil
	}
	return "", nil
}
