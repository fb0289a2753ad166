package discover

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"tsthin/internal/fault"
	"tsthin/internal/manifest"
	"tsthin/internal/store"
)

// extensions lists the file extensions that are read from a folder. Each may be followed by .gz or .zst.
var extensions = []string{"csv", "tsv", "txt", "dat", "ndjson", "jsonl", "json", "parquet", "pq"}

// configName is the file that configures samplers. It is no data, despite its extension.
const configName = "tsthin.json"

func isHidden(name string) bool { return name[0] == '.' || name[0] == '_' }

func isData(name string) bool {
	name = strings.ToLower(name)
	name = strings.TrimSuffix(name, ".gz")
	name = strings.TrimSuffix(name, ".zst")
	return name != configName && slices.Contains(extensions, strings.TrimPrefix(filepath.Ext(name), "."))
}

// walk adds the files below a folder. ancestors are the folders on the way there, including this one.
// It follows symbolic links, except those that lead back to an ancestor and so would loop.
func (f *finder) walk(folder Input, ancestors []fs.FileInfo) error {
	entries, err := f.browser.ReadDir(folder.Path)
	if err != nil {
		return err
	}
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
	}
	if err := f.refuseLakehouse(folder.Path, has); err != nil {
		return err
	}
	if has(manifest.JournalName) && !has(manifest.Name) {
		return fault.Data(folder.Path + " is half written: a run into it is finishing or was killed; run that command again")
	}
	filesBefore := len(f.found.Files)
	for _, entry := range entries {
		if err := f.visit(folder, entry, ancestors); err != nil {
			return err
		}
	}
	if !has(manifest.Name) {
		return nil
	}
	f.manifestCount++
	return f.checkManifest(folder.Path, f.found.Files[filesBefore:])
}

// visit adds one entry of a folder: it takes a data file, walks a subfolder, and notes any other visible file as passed over.
func (f *finder) visit(folder Input, entry fs.DirEntry, ancestors []fs.FileInfo) error {
	name := entry.Name()
	if isHidden(name) || name == configName {
		return nil
	}
	path := store.Join(folder.Path, name)
	if entry.Type().IsRegular() && !isData(name) {
		f.found.PassedOver = append(f.found.PassedOver, path)
		return nil
	}
	if entry.IsDir() {
		// On S3, an object may have the same name as a folder. The separator says that the folder is meant.
		path = store.WithSeparator(path)
	}
	info, err := f.browser.Stat(path)
	child := Input{Path: path, Info: info, Folder: folder.Folder, Partitions: folder.Partitions}
	isAncestor := func(ancestor fs.FileInfo) bool { return store.SameFile(ancestor, info) }
	// A broken link is an error only if its name says that it should have been read.
	switch {
	case err != nil && (isData(name) || entry.IsDir()):
		return err
	case err == nil && info.Mode().IsRegular() && isData(name):
		f.found.Files = append(f.found.Files, child)
	case err != nil || !info.IsDir():
		f.found.PassedOver = append(f.found.PassedOver, path)
	case !slices.ContainsFunc(ancestors, isAncestor):
		if partition, isPartition := parsePartition(name); isPartition {
			child.Partitions = append(slices.Clone(folder.Partitions), partition)
		}
		return f.walk(child, append(ancestors, info))
	}
	return nil
}
