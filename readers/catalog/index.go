package catalog

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"tsthin/internal/stablehash"
	"tsthin/internal/store"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/readers/discover"
)

const indexVersion = 1

// index is the content of a folder's _index.json. Existing indexes must stay readable, so its form and checksum must not change.
type index struct {
	Version  int                 `json:"version"`
	Options  ReadingFlags        `json:"options"`
	Schemas  [][]indexedColumn   `json:"schemas"`
	Files    []indexedFile       `json:"files"`
	Samplers map[string][]string `json:"samplers"` // for other programs; no run relies on it
	Checksum string              `json:"checksum"`
}

type indexedColumn struct {
	Name    string     `json:"name"`
	Type    table.Kind `json:"type"`
	Reading string     `json:"reading"`
}

type indexedFile struct {
	Path     string             `json:"path"` // within the folder, with forward slashes
	Bytes    int64              `json:"bytes"`
	Modified int64              `json:"modified_ns"`
	ETag     string             `json:"etag,omitempty"` // of an object, whose time may have only whole seconds
	Schema   int                `json:"schema"`
	Rows     int64              `json:"rows"`
	BadRows  int64              `json:"bad_rows,omitzero"`
	Times    *table.TimeSpan    `json:"times,omitzero"`
	Values   map[string]*string `json:"values,omitempty"`
}

// Index returns the content of _index.json for a catalog of one folder, whose files must all have their facts.
// choices says, by the name of each sampler, which of the files that sampler chooses. Index fails if some text is not UTF-8.
func (c *Catalog) Index(choices map[string][]bool) ([]byte, error) {
	x := index{Version: indexVersion, Options: c.flags, Samplers: map[string][]string{}}
	schemas := map[string]int{}
	for _, file := range c.Files {
		x.Files = append(x.Files, indexedFile{
			Path:     file.Relative(),
			Bytes:    file.Info.Size(),
			Modified: file.Info.ModTime().UnixNano(),
			ETag:     store.ObjectOf(file.Info).ETag,
			Schema:   x.addSchema(file.Facts.Columns, schemas),
			Rows:     file.Facts.Rows,
			BadRows:  file.Facts.BadRows,
			Times:    file.Facts.Times,
			Values:   file.Facts.Values,
		})
	}
	for sampler, chosen := range choices {
		paths := []string{}
		for i, file := range x.Files {
			if chosen[i] {
				paths = append(paths, file.Path)
			}
		}
		x.Samplers[sampler] = paths
	}
	x.Checksum = x.checksum()
	content, err := json.Marshal(&x, json.Deterministic(true))
	return append(content, '\n'), err
}

// addSchema returns the index in x.Schemas of a list of columns, and adds the list if it is new.
// known has the indexes of the lists that were added so far.
func (x *index) addSchema(columns []table.Column, known map[string]int) int {
	schema := make([]indexedColumn, len(columns))
	for i, c := range columns {
		schema[i] = indexedColumn{Name: c.Name, Type: c.Kind, Reading: c.Reading}
	}
	key := fmt.Sprintf("%q", schema)
	if _, isKnown := known[key]; !isKnown {
		known[key] = len(x.Schemas)
		x.Schemas = append(x.Schemas, schema)
	}
	return known[key]
}

// checksum hashes the facts that a job relies on, to detect damage that leaves the index valid JSON.
func (x *index) checksum() string {
	var sum uint64
	add := func(n int64) { sum = stablehash.Mix(sum + uint64(n)) }
	addText := func(text string) { add(int64(stablehash.Hash([]byte(text)))) }
	for _, columns := range x.Schemas {
		for _, c := range columns {
			addText(c.Name)
			addText(string(c.Type))
			addText(c.Reading)
		}
	}
	for _, file := range x.Files {
		addText(file.Path)
		add(int64(file.Schema))
		add(file.BadRows)
		if times := file.Times; times != nil {
			addText(times.Column + strconv.FormatBool(times.Numeric))
			add(times.Least)
			add(times.Greatest)
			add(int64(times.Scale))
			add(times.UnitNs)
		}
		for _, column := range slices.Sorted(maps.Keys(file.Values)) {
			addText(column)
			if value := file.Values[column]; value != nil {
				addText(*value)
			}
		}
	}
	return fmt.Sprintf("%016x", sum)
}

// storedFacts is an index that has passed its checks, arranged for looking up files.
type storedFacts struct {
	schemas [][]table.Column
	files   map[string]*indexedFile // by path
}

// decodeIndex returns nil for an index that is damaged, or was made with other flags.
func decodeIndex(content []byte, flags ReadingFlags) *storedFacts {
	var x index
	// The check for duplicate names is slow, and the checksum finds the damage that matters.
	if err := json.Unmarshal(content, &x, jsontext.AllowDuplicateNames(true)); err != nil {
		return nil
	}
	if x.Version != indexVersion || !maps.EqualFunc(x.Options, flags, slices.Equal) || x.Checksum != x.checksum() {
		return nil
	}
	stored := &storedFacts{files: make(map[string]*indexedFile, len(x.Files))}
	for _, schema := range x.Schemas {
		columns := make([]table.Column, len(schema))
		for i, c := range schema {
			columns[i] = table.Column{Name: c.Name, Kind: c.Type, Reading: c.Reading}
		}
		stored.schemas = append(stored.schemas, columns)
	}
	for i := range x.Files {
		file := &x.Files[i]
		hasSchema := 0 <= file.Schema && file.Schema < len(x.Schemas)
		hasSoundScale := file.Times == nil || 0 <= file.Times.Scale && file.Times.Scale <= timestamp.MaxScale
		if !hasSchema || !hasSoundScale {
			return nil
		}
		stored.files[file.Path] = file
	}
	return stored
}

// factsOf returns nil unless the file has the size, modification time and ETag that were recorded.
func (s *storedFacts) factsOf(in discover.Input) *table.FileFacts {
	file := s.files[in.Relative()]
	if file == nil || file.Bytes != in.Info.Size() || file.Modified != in.Info.ModTime().UnixNano() {
		return nil
	}
	if file.ETag != store.ObjectOf(in.Info).ETag {
		return nil
	}
	return &table.FileFacts{
		Columns: s.schemas[file.Schema],
		Rows:    file.Rows,
		BadRows: file.BadRows,
		Times:   file.Times,
		Values:  file.Values,
	}
}
