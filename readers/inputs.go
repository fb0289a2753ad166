// Package readers finds the inputs, works out what table they form, and turns them into batches.
package readers

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"tsthin/internal/fault"
	"tsthin/internal/fsys"
	"tsthin/internal/manifest"
	"tsthin/internal/table"
)

// Input is a file or stdin.
type Input struct {
	Path       string // as reached from the arguments
	Info       fs.FileInfo
	Stdin      *os.File
	Folder     string // the argument that it was found below, if any
	Partitions []table.Partition
	// Spared, if set, holds the columns of a file that has no wanted row. It is not opened.
	Spared []table.Column
}

// Inputs is what the arguments stand for.
type Inputs struct {
	Files    []Input
	Folders  []Input
	Unchosen []Input // left out by a sampler
}

// Find expands the arguments. None means stdin.
func Find(files fsys.FS, arguments []string, stdin *os.File) (Inputs, error) {
	f := finder{files: files}
	if len(arguments) == 0 {
		arguments = []string{"-"}
	}
	for _, argument := range arguments {
		if argument != "-" {
			if err := f.add(argument); err != nil {
				return Inputs{}, err
			}
			continue
		}
		if slices.ContainsFunc(f.Files, func(in Input) bool { return in.Stdin != nil }) {
			return Inputs{}, fault.Usage("stdin (-) can be read only once")
		}
		info, err := stdin.Stat()
		if err != nil {
			return Inputs{}, err
		}
		f.Files = append(f.Files, Input{Path: "stdin", Info: info, Stdin: stdin})
	}
	return f.Inputs, nil
}

type finder struct {
	Inputs
	files       fsys.FS
	sawManifest bool
}

func (f *finder) add(argument string) error {
	info, err := f.files.Stat(argument)
	switch {
	case err != nil && strings.ContainsAny(argument, "*?[{"):
		return f.addMatches(argument)
	case err != nil:
		if cause := errors.Unwrap(err); cause != nil {
			return fmt.Errorf("%s: %w", argument, cause)
		}
		return err
	case !info.IsDir():
		f.Files = append(f.Files, Input{Path: argument, Info: info})
		return nil
	}
	first := len(f.Files)
	f.Folders, f.sawManifest = append(f.Folders, Input{Path: argument, Info: info}), false
	if err := f.walk(Input{Path: argument, Folder: argument}, []fs.FileInfo{info}); err != nil {
		return err
	}
	if len(f.Files) == first && !f.sawManifest {
		return fmt.Errorf("%s holds no file that ends in .%s", argument, strings.Join(extensions, ", ."))
	}
	slices.SortFunc(f.Files[first:], func(a, b Input) int { return strings.Compare(a.Path, b.Path) })
	return nil
}

func (f *finder) addMatches(pattern string) error {
	matches, err := doublestar.FilepathGlob(pattern, doublestar.WithNoFollow(), doublestar.WithFailOnIOErrors())
	if errors.Is(err, doublestar.ErrBadPattern) {
		return fault.Usage(fault.Quote(pattern) + " is neither a file nor a valid pattern")
	}
	if err != nil {
		return err
	}
	base, _ := doublestar.SplitPattern(filepath.ToSlash(pattern))
	asksForHidden := strings.Contains("/"+filepath.ToSlash(pattern)[min(len(base), len(pattern)-1):], "/.") || isHidden(filepath.Base(pattern))
	matches = slices.DeleteFunc(matches, func(path string) bool {
		below, _ := filepath.Rel(base, path)
		return !asksForHidden && below != "." && slices.ContainsFunc(strings.Split(filepath.ToSlash(below), "/"), isHidden)
	})
	if len(matches) == 0 {
		return fmt.Errorf("%s: no file matches", pattern)
	}
	slices.Sort(matches)
	for _, path := range slices.Compact(matches) {
		// Under **, a folder's files match by themselves.
		if info, err := f.files.Stat(path); err == nil && info.IsDir() && strings.Contains(pattern, "**") {
			continue
		}
		if err := f.add(path); err != nil {
			return err
		}
	}
	return nil
}

var extensions = []string{"csv", "tsv", "txt", "dat", "ndjson", "jsonl", "json", "parquet", "pq"}

func isHidden(name string) bool { return name[0] == '.' || name[0] == '_' }

func isData(name string) bool {
	name = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(name), ".gz"), ".zst")
	return name != "tsthin.json" && slices.Contains(extensions, strings.TrimPrefix(filepath.Ext(name), "."))
}

func prefixOf(folder string) string {
	for folder != "" && os.IsPathSeparator(folder[len(folder)-1]) {
		folder = folder[:len(folder)-1]
	}
	return folder + string(filepath.Separator)
}

// Relative returns the path below the input's Folder, with forward slashes.
func (in Input) Relative() string { return filepath.ToSlash(in.Path[len(prefixOf(in.Folder)):]) }

// walk follows links, but not round in a circle.
func (f *finder) walk(dir Input, ancestors []fs.FileInfo) error {
	entries, err := f.files.ReadDir(dir.Path)
	if err != nil {
		return err
	}
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
	}
	if has(manifest.Name) {
		f.sawManifest = true
	} else if has(manifest.JournalName) {
		return fault.Data(dir.Path + " is half written: a run into it is finishing or was killed; run that command again")
	}
	prefix := prefixOf(dir.Path)
	for _, entry := range entries {
		name, child := entry.Name(), dir
		if isHidden(name) || entry.Type().IsRegular() && !isData(name) {
			continue
		}
		child.Path = prefix + name
		child.Info, err = f.files.Stat(child.Path)
		switch {
		case err != nil && (isData(name) || entry.IsDir()):
			return err
		case err != nil:
		case child.Info.Mode().IsRegular() && isData(name):
			f.Files = append(f.Files, child)
		case child.Info.IsDir() && !slices.ContainsFunc(ancestors, func(a fs.FileInfo) bool { return os.SameFile(a, child.Info) }):
			if partition, ok := partitionOf(name); ok {
				child.Partitions = append(slices.Clone(dir.Partitions), partition)
			}
			if err := f.walk(child, append(ancestors, child.Info)); err != nil {
				return err
			}
		}
	}
	return nil
}

func partitionOf(folder string) (table.Partition, bool) {
	key, value, found := strings.Cut(folder, "=")
	if value == table.NullPartition {
		value = ""
	}
	return table.Partition{Key: unescape(key), Value: unescape(value)}, found && key != ""
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
