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
	Pruned []table.Column
}

// Inputs is what the arguments stand for.
type Inputs struct {
	Files    []Input
	Folders  []Input
	Unchosen []Input // left out by a sampler

	PassedOver []string // the visible files in folders that are not read
	Damage     error    // the first chunk that differs from its manifest
}

// Find expands the arguments. None means stdin.
func Find(files fsys.FS, arguments []string, stdin *os.File) (Inputs, error) {
	f := finder{files: files, plainFolders: map[string]bool{}}
	if len(arguments) == 0 {
		arguments = []string{"-"}
	}
	for _, argument := range arguments {
		if argument != "-" {
			if err := f.add(argument, nil); err != nil {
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
	files        fsys.FS
	sawManifest  bool
	plainFolders map[string]bool // known to be no part of a table with a log
}

// add takes an argument, or a match of one with the key=value folders that the pattern matched.
func (f *finder) add(argument string, partitions []table.Partition) error {
	if fsys.IsURL(argument) {
		return fault.Usage(fmt.Sprintf("%s is a URL; download it first, or pipe it in (./ in front makes it a path)", fault.Quote(argument)))
	}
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
		f.Files = append(f.Files, Input{Path: argument, Info: info, Partitions: partitions})
		return nil
	}
	if err := f.refusePartOfTable(argument); err != nil {
		return err
	}
	first := len(f.Files)
	f.Folders, f.sawManifest = append(f.Folders, Input{Path: argument, Info: info}), false
	if err := f.walk(Input{Path: argument, Folder: argument, Partitions: partitions}, []fs.FileInfo{info}); err != nil {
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
		info, err := f.files.Stat(path)
		isFolder := err == nil && info.IsDir()
		// Under **, a folder's files match by themselves.
		if isFolder && strings.Contains(pattern, "**") {
			continue
		}
		folder := path
		if !isFolder {
			folder = filepath.Dir(path)
		}
		if err := f.refusePartOfTable(folder); err != nil {
			return err
		}
		if err := f.add(path, partitionsBelow(base, folder)); err != nil {
			return err
		}
	}
	return nil
}

// partitionsBelow returns the key=value folders on the way from base down to folder.
func partitionsBelow(base, folder string) []table.Partition {
	below, _ := filepath.Rel(base, folder)
	var partitions []table.Partition
	for name := range strings.SplitSeq(filepath.ToSlash(below), "/") {
		if partition, ok := partitionOf(name); ok {
			partitions = append(partitions, partition)
		}
	}
	return partitions
}

var extensions = []string{"csv", "tsv", "txt", "dat", "ndjson", "jsonl", "json", "parquet", "pq"}

const configName = "tsthin.json"

func isHidden(name string) bool { return name[0] == '.' || name[0] == '_' }

func isData(name string) bool {
	name = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(name), ".gz"), ".zst")
	return name != configName && slices.Contains(extensions, strings.TrimPrefix(filepath.Ext(name), "."))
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
	if err := f.refuseTable(dir.Path, has); err != nil {
		return err
	}
	if has(manifest.JournalName) && !has(manifest.Name) {
		return fault.Data(dir.Path + " is half written: a run into it is finishing or was killed; run that command again")
	}
	first := len(f.Files)
	for _, entry := range entries {
		if err := f.visit(dir, entry, ancestors); err != nil {
			return err
		}
	}
	if !has(manifest.Name) {
		return nil
	}
	f.sawManifest = true
	return f.checkSizes(dir.Path, f.Files[first:])
}

func (f *finder) visit(dir Input, entry fs.DirEntry, ancestors []fs.FileInfo) (err error) {
	name := entry.Name()
	if isHidden(name) || name == configName {
		return nil
	}
	child := dir
	child.Path = prefixOf(dir.Path) + name
	if entry.Type().IsRegular() && !isData(name) {
		f.PassedOver = append(f.PassedOver, child.Path)
		return nil
	}
	child.Info, err = f.files.Stat(child.Path)
	switch {
	case err != nil && (isData(name) || entry.IsDir()):
		return err
	case err == nil && child.Info.Mode().IsRegular() && isData(name):
		f.Files = append(f.Files, child)
	case err != nil || !child.Info.IsDir():
		f.PassedOver = append(f.PassedOver, child.Path)
	case !slices.ContainsFunc(ancestors, func(a fs.FileInfo) bool { return os.SameFile(a, child.Info) }):
		if partition, ok := partitionOf(name); ok {
			child.Partitions = append(slices.Clone(dir.Partitions), partition)
		}
		return f.walk(child, append(ancestors, child.Info))
	}
	return nil
}

// checkSizes compares the files that were found below a folder with its manifest.
func (f *finder) checkSizes(folder string, found []Input) error {
	prefix := prefixOf(folder)
	listed, err := manifest.Read(f.files, prefix+manifest.Name)
	// Other programs write files of that name too.
	if listed == nil && (err == nil || fault.KindOf(err) == fault.KindData) {
		return nil
	}
	if err != nil {
		return err
	}
	sizes := make(map[string]int64, len(found))
	for _, in := range found {
		sizes[filepath.ToSlash(in.Path[len(prefix):])] = in.Info.Size()
	}
	for _, chunk := range listed.Files {
		size, exists := sizes[chunk.Path]
		if f.Damage != nil || chunk.SHA256 == "" || exists && size == chunk.Bytes {
			continue
		}
		problem := "is missing"
		if exists {
			problem = fmt.Sprintf("has %d bytes, not %d", size, chunk.Bytes)
		}
		f.Damage = fault.Data(fmt.Sprintf("%s, which %s lists, %s; write the folder again, or name its files with a glob to read them as they are",
			prefix+filepath.FromSlash(chunk.Path), manifest.Name, problem))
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
