package discover

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"tsthin/internal/fault"
	"tsthin/internal/store"
)

func isPattern(argument string) bool { return strings.ContainsAny(argument, "*?[{") }

// addMatches adds the files and folders that a pattern matches.
func (f *finder) addMatches(pattern string) error {
	base, matches, err := f.glob(pattern)
	if err != nil {
		return err
	}
	hasAdded := false
	for _, path := range matches {
		info, err := f.browser.Stat(path)
		isFolder := err == nil && info.IsDir()
		// With **, the files in a folder are matches themselves, so adding the folder would read them twice.
		if isFolder && strings.Contains(pattern, "**") {
			continue
		}
		folder := path
		if !isFolder {
			folder = store.Dir(path)
		}
		if err := f.refusePartOfLakehouse(folder); err != nil {
			return err
		}
		if err := f.add(path, partitionsAmong(store.NamesBelow(base, folder))); err != nil {
			return err
		}
		hasAdded = true
	}
	if !hasAdded {
		return fmt.Errorf("%s: no file matches, only folders; to read what they hold, end the pattern in /**", pattern)
	}
	return nil
}

// glob returns the folder that stands before a pattern's first wildcard, and the matches in byte order.
func (f *finder) glob(pattern string) (base string, matches []string, err error) {
	matches, err = f.browser.Glob(pattern)
	if errors.Is(err, doublestar.ErrBadPattern) {
		return "", nil, fault.Usage(fault.Quote(pattern) + " is neither a file nor a valid pattern")
	}
	if err != nil {
		return "", nil, withoutOperation(err)
	}
	base, _ = doublestar.SplitPattern(filepath.ToSlash(pattern))
	if !asksForHidden(pattern, base) {
		matches = slices.DeleteFunc(matches, func(path string) bool {
			return slices.ContainsFunc(store.NamesBelow(base, path), isHidden)
		})
	}
	if len(matches) == 0 {
		return "", nil, fmt.Errorf("%s: no file matches", pattern)
	}
	slices.Sort(matches)
	return base, slices.Compact(matches), nil
}

// asksForHidden reports whether a pattern spells out the start of a hidden name after its base, as logs/.*.csv does.
func asksForHidden(pattern, base string) bool {
	afterBase := filepath.ToSlash(pattern)[min(len(base), len(pattern)-1):]
	return strings.Contains("/"+afterBase, "/.") || isHidden(filepath.Base(pattern))
}
