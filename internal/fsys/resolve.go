package fsys

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// maxLinks is how many links in a row are followed, as on Linux.
const maxLinks = 40

// Resolve returns where a file that is created at path would lie.
// Unlike filepath.EvalSymlinks it accepts a path that does not exist yet, and follows a link to such a path.
func (s FS) Resolve(path string) (string, error) {
	if err := s.before("resolve", path); err != nil {
		return "", err
	}
	return resolve(path)
}

func resolve(path string) (string, error) {
	for range maxLinks {
		resolved, err := filepath.EvalSymlinks(path)
		if err == nil {
			return resolved, nil
		}
		dir, name := filepath.Split(filepath.Clean(path))
		isWorkingDir := dir == "" && name == "."
		if !errors.Is(err, fs.ErrNotExist) || isWorkingDir {
			return "", err
		}
		dir, err = resolve(dir + ".")
		if err != nil {
			return "", err
		}
		target, err := os.Readlink(filepath.Join(dir, name))
		if err != nil {
			return filepath.Join(dir, name), nil //nolint:nilerr // The name is not a link, and does not exist yet.
		}
		path = target
		if !filepath.IsAbs(target) {
			// filepath.Join would shorten "link/../x" in the target to "x", which is wrong if link leads elsewhere.
			path = dir + string(filepath.Separator) + target
		}
	}
	return "", fmt.Errorf("%s: too many links", path)
}
