package discover

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"tsthin/internal/fault"
	"tsthin/internal/store"
	"tsthin/internal/table"
)

// Input is a file, a folder or stdin. Copies share their slices, so those are never changed in place.
type Input struct {
	Path       string // as reached from the arguments
	Info       fs.FileInfo
	Stdin      *os.File // nil unless it is stdin
	Folder     string   // the folder among the arguments that it was found in, if any
	Partitions []table.Partition
	// Pruned is nil unless package catalog has found that the file has no wanted row.
	// It then holds the file's columns, so that the file need not be opened.
	Pruned []table.Column
	// PrunedTimes is the span for which the file was pruned, or nil.
	PrunedTimes *table.TimeSpan
	// HasDecimalComma says that the file is a chunk, and that its manifest records a decimal comma.
	HasDecimalComma bool
}

// Relative returns the path below the input's Folder, with forward slashes.
func (in Input) Relative() string { return store.Relative(in.Folder, in.Path) }

// IsPipe reports whether the input is stdin, or anything else that is not a regular file.
func (in Input) IsPipe() bool { return in.Stdin != nil || !in.Info.Mode().IsRegular() }

// Inputs is what the arguments stand for.
type Inputs struct {
	Files   []Input
	Folders []Input
	// AlsoProtected is what the job does not read, but must not overwrite either. Find leaves it empty. A command adds
	// the files that a sampler has taken out of Files, or the files and folders of a second input.
	AlsoProtected []Input

	PassedOver []string // the visible files in folders that are not read
	Damage     error    // names the first chunk that differs from its manifest
}

// Find expands the arguments into files. With no arguments, the input is stdin.
func Find(files store.Store, arguments []string, stdin *os.File) (Inputs, error) {
	f := finder{files: files, plainFolders: map[string]bool{}}
	if len(arguments) == 0 {
		arguments = []string{"-"}
	}
	browsers := browseEach(files, arguments)
	for i, argument := range arguments {
		f.browser = browsers[i]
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

// browseEach returns a browser for each argument. On S3 each takes a request, so they are made in parallel.
func browseEach(files store.Store, arguments []string) []store.Browser {
	concurrency := 1
	for _, argument := range arguments {
		concurrency = max(concurrency, files.Concurrency(argument))
	}
	browsers := make([]store.Browser, len(arguments))
	_ = store.ForEach(len(arguments), concurrency, func(i int) error {
		browsers[i] = files.Browse(arguments[i])
		return nil
	})
	return browsers
}

// finder is the state of one call of Find.
type finder struct {
	files         store.Store
	browser       store.Browser // of the current argument
	found         Inputs
	manifestCount int             // how many manifests have been found
	plainFolders  map[string]bool // known to be no part of a lakehouse table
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

// add adds what a path stands for. The path is an argument, or a match of a pattern.
// For a match, partitions has the key=value folders that the pattern's wildcards have matched.
func (f *finder) add(path string, partitions []table.Partition) error {
	if err := store.CheckURL(path); err != nil {
		return err
	}
	info, err := f.browser.Stat(path)
	switch {
	case err != nil && isPattern(path):
		return f.addMatches(path)
	case err != nil:
		return withoutOperation(err)
	case info.IsDir():
		return f.addFolder(path, info, partitions)
	}
	f.found.Files = append(f.found.Files, Input{Path: path, Info: info, Partitions: partitions})
	return nil
}

// withoutOperation leaves out the name of the system call, which would mean nothing to the user.
func withoutOperation(err error) error {
	if failure, hasPath := errors.AsType[*fs.PathError](err); hasPath {
		return fmt.Errorf("%s: %w", failure.Path, failure.Err)
	}
	return err
}

// addFolder adds the files below a folder, in byte order of their paths.
func (f *finder) addFolder(path string, info fs.FileInfo, partitions []table.Partition) error {
	if err := f.refusePartOfLakehouse(path); err != nil {
		return err
	}
	f.found.Folders = append(f.found.Folders, Input{Path: path, Info: info})
	filesBefore := len(f.found.Files)
	manifestsBefore := f.manifestCount
	if err := f.walk(Input{Path: path, Folder: path, Partitions: partitions}, []fs.FileInfo{info}); err != nil {
		return err
	}
	added := f.found.Files[filesBefore:]
	// A run with no rows leaves a manifest and no chunks, and that is an empty input.
	if len(added) == 0 && f.manifestCount == manifestsBefore {
		return fmt.Errorf("%s holds no file that ends in .%s", path, strings.Join(extensions, ", ."))
	}
	SortByPath(added)
	return nil
}

// SortByPath puts files in byte order of their paths.
func SortByPath(files []Input) {
	slices.SortStableFunc(files, func(a, b Input) int { return strings.Compare(a.Path, b.Path) })
}
