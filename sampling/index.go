package sampling

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/windowing"
)

const indexVersion = 1

// Index is the content of a folder's _index.json.
type Index struct {
	Version  int                 `json:"version"`
	Options  map[string][]string `json:"options"`
	Schemas  [][]indexedColumn   `json:"schemas"`
	Files    []indexedFile       `json:"files"`
	Samplers map[string][]string `json:"samplers"`
	// Checksum covers all that is relied on, so that damage which is still JSON is found too.
	Checksum string `json:"checksum"`

	columns [][]table.Column
	byPath  map[string]*indexedFile
	schemas map[string]int
}

type indexedColumn struct {
	Name    string     `json:"name"`
	Type    table.Kind `json:"type"`
	Reading string     `json:"reading"`
}

type indexedFile struct {
	Path     string             `json:"path"`
	Bytes    int64              `json:"bytes"`
	Modified int64              `json:"modified_ns"`
	Schema   int                `json:"schema"`
	Rows     int64              `json:"rows"`
	BadRows  int64              `json:"bad_rows,omitzero"`
	Times    *table.TimeSpan    `json:"times,omitzero"`
	Values   map[string]*string `json:"values,omitempty"`
}

// NewIndex starts an index of files that are read with the given flags.
func NewIndex(options map[string][]string) *Index {
	return &Index{Version: indexVersion, Options: options, Samplers: map[string][]string{}, schemas: map[string]int{}}
}

// Add records a file by its path within the folder, with forward slashes.
func (x *Index) Add(path string, info fs.FileInfo, facts *table.FileFacts) {
	columns := make([]indexedColumn, len(facts.Columns))
	for i, c := range facts.Columns {
		columns[i] = indexedColumn{c.Name, c.Kind, c.Reading}
	}
	key := fmt.Sprintf("%q", columns)
	if _, known := x.schemas[key]; !known {
		x.schemas[key], x.Schemas = len(x.Schemas), append(x.Schemas, columns)
	}
	x.Files = append(x.Files, indexedFile{path, info.Size(), info.ModTime().UnixNano(), x.schemas[key], facts.Rows, facts.BadRows, facts.Times, facts.Values})
}

func (x *Index) checksum() string {
	var sum uint64
	add := func(n int64) { sum = windowing.Mix(sum + uint64(n)) }
	addText := func(text string) { add(int64(windowing.Hash([]byte(text)))) }
	for _, columns := range x.Schemas {
		for _, c := range columns {
			addText(c.Name)
			addText(string(c.Type))
			addText(c.Reading)
		}
	}
	for i := range x.Files {
		f := &x.Files[i]
		addText(f.Path)
		add(int64(f.Schema))
		if add(f.BadRows); f.Times != nil {
			addText(f.Times.Column + strconv.FormatBool(f.Times.Numeric))
			for _, n := range [...]int64{f.Times.Least, f.Times.Greatest, int64(f.Times.Scale), f.Times.UnitNs} {
				add(n)
			}
		}
		for _, column := range slices.Sorted(maps.Keys(f.Values)) {
			if addText(column); f.Values[column] != nil {
				addText(*f.Values[column])
			}
		}
	}
	return fmt.Sprintf("%016x", sum)
}

// Encode returns the index as it is stored. It fails for text that is not UTF-8.
func (x *Index) Encode() ([]byte, error) {
	x.Checksum = x.checksum()
	content, err := json.Marshal(x, json.Deterministic(true))
	return append(content, '\n'), err
}

// DecodeIndex returns nil for an index that is damaged, or was made with other flags.
func DecodeIndex(content []byte, options map[string][]string) *Index {
	var x Index
	if json.Unmarshal(content, &x, jsontext.AllowDuplicateNames(true)) != nil || x.Version != indexVersion ||
		!maps.EqualFunc(x.Options, options, slices.Equal) || x.Checksum != x.checksum() {
		return nil
	}
	for _, stored := range x.Schemas {
		columns := make([]table.Column, len(stored))
		for i, c := range stored {
			columns[i] = table.Column{Name: c.Name, Kind: c.Type, Reading: c.Reading}
		}
		x.columns = append(x.columns, columns)
	}
	x.byPath = make(map[string]*indexedFile, len(x.Files))
	for i := range x.Files {
		f := &x.Files[i]
		if f.Schema < 0 || f.Schema >= len(x.Schemas) || f.Times != nil && (f.Times.Scale < 0 || f.Times.Scale > timestamp.MaxScale) {
			return nil
		}
		x.byPath[f.Path] = f
	}
	return &x
}

// Facts returns nil unless the file has the size and modification time that were recorded.
func (x *Index) Facts(path string, info fs.FileInfo) *table.FileFacts {
	if x == nil {
		return nil
	}
	f := x.byPath[path]
	if f == nil || f.Bytes != info.Size() || f.Modified != info.ModTime().UnixNano() {
		return nil
	}
	return &table.FileFacts{Columns: x.columns[f.Schema], Rows: f.Rows, BadRows: f.BadRows, Times: f.Times, Values: f.Values}
}

// Misses reports whether a file certainly has no row at or after from and before to. Either may be empty.
func Misses(facts *table.FileFacts, from, to string, zone *timestamp.Zone) bool {
	// A bad row would stop a run that read the file, and the index must not change that.
	if facts.Times == nil || facts.BadRows > 0 {
		return false
	}
	axis := AxisOf(facts.Times, zone)
	if t, err := axis.Point(from); err == nil && facts.Times.Greatest < t {
		return true
	}
	t, err := axis.Point(to)
	rounded := axis.Numeric && axis.PlacesFor(to) > axis.Scale
	return err == nil && (facts.Times.Least > t || facts.Times.Least == t && !rounded)
}
