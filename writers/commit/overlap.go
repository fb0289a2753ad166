package commit

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"tsthin/internal/fault"
	"tsthin/internal/fsys"
)

// Input is a file or folder that the output must not touch.
type Input struct {
	Path string
	Info fs.FileInfo
	// Named is false for stdin.
	Named bool
}

// RefuseOverlap returns a usage error if the output is an input, lies inside one, or contains one.
// It compares files rather than names, so it sees through symbolic and hard links.
// existing is nil if there is nothing at path yet, and path is empty for stdout.
func RefuseOverlap(files fsys.FS, path string, existing fs.FileInfo, inputs []Input) error {
	name := "the output"
	var aboveOutput []fs.FileInfo
	if path != "" {
		name += " " + path
		aboveOutput = ancestors(files, path)
	}
	isFolder := existing != nil && existing.IsDir()
	// A terminal or another device may well be both input and output.
	isFile := existing != nil && existing.Mode().IsRegular()
	for _, input := range inputs {
		var relation string
		switch {
		case (isFile || isFolder) && os.SameFile(existing, input.Info):
			relation = "is"
		case input.Info.IsDir() && containsFile(aboveOutput, input.Info):
			relation = "lies inside"
		case isFolder && input.Named && containsFile(ancestors(files, input.Path), existing):
			relation = "contains"
		default:
			continue
		}
		return fault.Usage(fmt.Sprintf("%s %s the input %s; write somewhere else", name, relation, input.Path))
	}
	return nil
}

func containsFile(list []fs.FileInfo, file fs.FileInfo) bool {
	return slices.ContainsFunc(list, func(other fs.FileInfo) bool { return os.SameFile(other, file) })
}

// ancestors returns the folders above a path, as far as they exist and can be seen.
func ancestors(files fsys.FS, path string) []fs.FileInfo {
	path, _ = filepath.Abs(path)
	if resolved, err := files.Resolve(path); err == nil {
		path = resolved
	}
	var folders []fs.FileInfo
	for filepath.Dir(path) != path {
		path = filepath.Dir(path)
		if info, err := files.Stat(path); err == nil {
			folders = append(folders, info)
		}
	}
	return folders
}
