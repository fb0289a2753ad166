package writers

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"tsthin/internal/fault"
)

// resolve follows links as far as the path exists, a link to nothing included.
func resolve(path string) (string, error) {
	for range 40 {
		resolved, err := filepath.EvalSymlinks(path)
		if err == nil {
			return resolved, nil
		}
		dir, name := filepath.Split(filepath.Clean(path))
		if !errors.Is(err, fs.ErrNotExist) || dir == "" && name == "." {
			return "", err
		}
		if dir, err = resolve(dir + "."); err != nil {
			return "", err
		}
		target, err := os.Readlink(filepath.Join(dir, name))
		if err != nil {
			return filepath.Join(dir, name), nil //nolint:nilerr // It is no link, just a name that is free.
		}
		if path = target; !filepath.IsAbs(target) {
			path = dir + string(filepath.Separator) + target
		}
	}
	return "", fmt.Errorf("%s: too many links", path)
}

// ancestors returns the folders above a path, as far as they exist.
func ancestors(path string) (folders []fs.FileInfo) {
	path, _ = filepath.Abs(path)
	if resolved, err := resolve(path); err == nil {
		path = resolved
	}
	for filepath.Dir(path) != path {
		path = filepath.Dir(path)
		if info, err := os.Stat(path); err == nil {
			folders = append(folders, info)
		}
	}
	return folders
}

// RefuseOverlap compares files rather than names, so links of both kinds are seen through.
// existing is nil if there is nothing at path yet, and path is empty for stdout.
func RefuseOverlap(path string, existing fs.FileInfo, inputs []Input) error {
	var above []fs.FileInfo
	name := "the output"
	if path != "" {
		above, name = ancestors(path), "the output "+path
	}
	for _, in := range inputs {
		isInput := func(info fs.FileInfo) bool { return os.SameFile(info, in.Info) }
		isOutput := func(info fs.FileInfo) bool { return os.SameFile(info, existing) }
		var relation string
		switch {
		case existing != nil && isInput(existing) && (existing.IsDir() || existing.Mode().IsRegular()):
			relation = "is"
		case in.Info.IsDir() && slices.ContainsFunc(above, isInput):
			relation = "lies inside"
		case existing != nil && existing.IsDir() && in.Named && slices.ContainsFunc(ancestors(in.Path), isOutput):
			relation = "contains"
		default:
			continue
		}
		return fault.Usage(fmt.Sprintf("%s %s the input %s; write somewhere else", name, relation, in.Path))
	}
	return nil
}
