package discover

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tsthin/internal/fault"
	"tsthin/internal/fsys"
	"tsthin/internal/table"
)

// Input is a file, a folder or stdin. Copies share their slices, so those are never changed in place.
type Input struct {
	Path       string // as reached from the arguments
	Info       fs.FileInfo
	Stdin      *os.File // nil unless it is stdin
	Folder     string   // the argument that it was found below, if any
	Partitions []table.Partition
	// Pruned is set later, for a file that is known to have no wanted row. It holds the file's columns,
	// so that the file need not be opened.
	Pruned []table.Column
}

// Relative returns the path below the input's Folder, with forward slashes.
func (in Input) Relative() string { return relativePath(in.Folder, in.Path) }

// IsPipe reports stdin, or anything else that is no regular file.
func (in Input) IsPipe() bool { return in.Stdin != nil || !in.Info.Mode().IsRegular() }

// Inputs is what the arguments stand for.
type Inputs struct {
	Files    []Input
	Folders  []Input
	Unchosen []Input // the files that a sampler has left out since

	PassedOver []string // the visible files in folders that are not read
	Damage     error    // names the first chunk that differs from its manifest
}

// Find expands the arguments. None means stdin.
func Find(files fsys.FS, arguments []string, stdin *os.File) (Inputs, error) {
	f := finder{files: files, plainFolders: map[string]bool{}}
	if len(arguments) == 0 {
		arguments = []string{"-"}
	}
	for _, argument := range arguments {
		var err error
		if argument == "-" {
			err = f.addStdin(stdin)
		} else {
			err = f.add(argument, nil)
		}
		if err != nil {
			return Inputs{}, err
		}
	}
	return f.found, nil
}

type finder struct {
	files        fsys.FS
	found        Inputs
	manifests    int             // how many have been met
	plainFolders map[string]bool // known to be no part of a lakehouse table
}

func (f *finder) addStdin(stdin *os.File) error {
	if slices.ContainsFunc(f.found.Files, func(in Input) bool { return in.Stdin != nil }) {
		return fault.Usage("stdin (-) can be read only once")
	}
	info, err := stdin.Stat()
	if err != nil {
		return err
	}
	f.found.Files = append(f.found.Files, Input{Path: "stdin", Info: info, Stdin: stdin})
	return nil
}

// add takes an argument, or a match of a pattern along with the key=value folders that the pattern matched.
func (f *finder) add(path string, partitions []table.Partition) error {
	if fsys.IsURL(path) {
		const advice = "download it first, or pipe it in (./ in front makes it a path)"
		return fault.Usage(fmt.Sprintf("%s is a URL; %s", fault.Quote(path), advice))
	}
	info, err := f.files.Stat(path)
	switch {
	case err != nil && isPattern(path):
		return f.addMatches(path)
	case err != nil:
		// The name of the system call would mean nothing to the user.
		if cause := errors.Unwrap(err); cause != nil {
			return fmt.Errorf("%s: %w", path, cause)
		}
		return err
	case info.IsDir():
		return f.addFolder(path, info, partitions)
	}
	f.found.Files = append(f.found.Files, Input{Path: path, Info: info, Partitions: partitions})
	return nil
}

// addFolder adds the files below a folder, in byte order of their paths.
func (f *finder) addFolder(path string, info fs.FileInfo, partitions []table.Partition) error {
	if err := f.refusePartOfLakehouse(path); err != nil {
		return err
	}
	f.found.Folders = append(f.found.Folders, Input{Path: path, Info: info})
	filesBefore := len(f.found.Files)
	manifestsBefore := f.manifests
	if err := f.walk(Input{Path: path, Folder: path, Partitions: partitions}, []fs.FileInfo{info}); err != nil {
		return err
	}
	added := f.found.Files[filesBefore:]
	// A run with no rows leaves a manifest and no chunks, and that is an empty input.
	if len(added) == 0 && f.manifests == manifestsBefore {
		return fmt.Errorf("%s holds no file that ends in .%s", path, strings.Join(extensions, ", ."))
	}
	SortByPath(added)
	return nil
}

// SortByPath puts files in byte order of their paths.
func SortByPath(files []Input) {
	slices.SortStableFunc(files, func(a, b Input) int { return strings.Compare(a.Path, b.Path) })
}

// withSeparator ends a folder's path in one separator. Unlike filepath.Join, it keeps the user's spelling of the rest.
func withSeparator(folder string) string {
	for folder != "" && os.IsPathSeparator(folder[len(folder)-1]) {
		folder = folder[:len(folder)-1]
	}
	return folder + string(filepath.Separator)
}

// relativePath cuts a folder off a path that was built on it.
func relativePath(folder, path string) string {
	return filepath.ToSlash(path[len(withSeparator(folder)):])
}
