package commit

import (
	"fmt"
	"io/fs"
	"slices"

	"tsthin/internal/fault"
	"tsthin/internal/store"
)

// Input is a file or folder that the output must not touch.
type Input struct {
	Path string
	Info fs.FileInfo
	// Named says that Path is a real path. It is false for stdin.
	Named bool
}

// RefuseOverlap returns a usage error if the output is an input, lies inside one, or contains one.
// It compares files rather than names, so it sees through symbolic and hard links.
// existing is nil if there is nothing at path yet, and path is empty for stdout.
func RefuseOverlap(files store.Store, path string, existing fs.FileInfo, inputs []Input) error {
	name := "the output"
	var aboveOutput []fs.FileInfo
	if path != "" {
		name += " " + path
		aboveOutput = files.Ancestors(path)
	}
	isFolder := existing != nil && existing.IsDir()
	// A terminal or another device may well be both input and output.
	isFile := existing != nil && existing.Mode().IsRegular()
	for _, input := range inputs {
		var relation string
		switch {
		case (isFile || isFolder) && store.SameFile(existing, input.Info):
			relation = "is"
		case input.Info.IsDir() && containsFile(aboveOutput, input.Info):
			relation = "lies inside"
		case isFolder && input.Named && containsFile(files.Ancestors(input.Path), existing):
			relation = "contains"
		default:
			continue
		}
		return fault.Usage(fmt.Sprintf("%s %s the input %s; write somewhere else", name, relation, input.Path))
	}
	return nil
}

func containsFile(list []fs.FileInfo, file fs.FileInfo) bool {
	return slices.ContainsFunc(list, func(other fs.FileInfo) bool { return store.SameFile(other, file) })
}
