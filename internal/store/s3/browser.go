package s3

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"tsthin/internal/store"
)

// browser implements store.Browser. It lists all that lies below a folder in one go, since a request for each
// folder or file would take far longer, and answers later questions from that listing.
type browser struct {
	store *Store
	// start is the path that the search starts at. startInfo and startErr are the results of Stat for it.
	start     string
	startInfo fs.FileInfo
	startErr  error

	listed  map[location]depth   // by prefix
	known   map[location]*info   // the objects and folders that listings have shown
	entries map[location][]*info // the same, by the folder that holds them
}

// Browse implements store.Store. It looks the path up at once, so that many searches can start in parallel.
func (s *Store) Browse(path string) store.Browser {
	b := &browser{store: s, listed: map[location]depth{}, known: map[location]*info{}, entries: map[location][]*info{}}
	b.start = path
	b.startInfo, b.startErr = stat(path, s.peek, b.holdsAny)
	return b
}

func (b *browser) Stat(path string) (fs.FileInfo, error) {
	if path == b.start {
		return b.startInfo, b.startErr
	}
	loc := parseLocation(path)
	for _, candidate := range []location{loc, loc.asFolder()} {
		if found := b.known[candidate]; found != nil {
			return found, nil
		}
	}
	if b.hasListed(loc, oneLevel) {
		return nil, pathError("stat", loc, errAbsent)
	}
	return stat(path, b.store.head, b.holdsAny)
}

// holdsAny reports whether a folder has any key. It lists the whole folder, since the caller usually walks it next.
func (b *browser) holdsAny(folder location) (bool, error) {
	err := b.list(folder, allKeys)
	return b.known[folder] != nil, err
}

func (b *browser) ReadDir(path string) ([]fs.DirEntry, error) {
	folder := parseLocation(path).asFolder()
	if err := b.list(folder, allKeys); err != nil {
		return nil, err
	}
	var entries []fs.DirEntry
	for _, entry := range b.entries[folder] {
		entries = append(entries, fs.FileInfoToDirEntry(entry))
	}
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}

// Glob lists only the keys that start with the text before the first wildcard. A folder's match ends in a slash.
func (b *browser) Glob(pattern string) ([]string, error) {
	loc := parseLocation(pattern)
	wildcard := strings.IndexAny(loc.key, `*?[{\`)
	if wildcard < 0 || !doublestar.ValidatePattern(loc.key) {
		return nil, doublestar.ErrBadPattern
	}
	keyPattern := strings.TrimSuffix(loc.key, "/")
	prefix := loc.withKey(loc.key[:wildcard])
	depth := allKeys
	if remaining := keyPattern[wildcard:]; !strings.Contains(remaining, "/") && !strings.Contains(remaining, "**") {
		depth = oneLevel
	}
	if err := b.list(prefix, depth); err != nil {
		return nil, pathErrorAt(loc, err)
	}
	var matches []string
	for candidate := range b.known {
		if candidate.key != "" && doublestar.MatchUnvalidated(keyPattern, strings.TrimSuffix(candidate.key, "/")) {
			matches = append(matches, candidate.String())
		}
	}
	return matches, nil
}

// hasListed reports whether an earlier listing, of this prefix or of a shorter one, covers a listing to the wanted depth.
func (b *browser) hasListed(prefix location, wanted depth) bool {
	for end := range len(prefix.key) + 1 {
		depth, isListed := b.listed[prefix.withKey(prefix.key[:end])]
		isInListedFolder := wanted == oneLevel && !strings.Contains(prefix.key[end:], "/")
		if isListed && (depth == allKeys || isInListedFolder) {
			return true
		}
	}
	return false
}

func (b *browser) list(prefix location, depth depth) error {
	if b.hasListed(prefix, depth) {
		return nil
	}
	if err := b.store.client.list(b.store.ctx, prefix, depth, b.add); err != nil {
		return err
	}
	b.listed[prefix] = depth
	return nil
}

// add notes an object or folder, and the folders above it.
// A key that ends in a slash counts as a folder, since other programs write such keys for empty folders.
func (b *browser) add(found *info) {
	if b.known[found.loc] != nil {
		return
	}
	b.known[found.loc] = found
	if found.loc.key == "" {
		return
	}
	folder := found.loc.withKey(folderKey(found.loc.key))
	found.name = strings.TrimSuffix(found.loc.key[len(folder.key):], "/")
	if found.name != "" {
		b.entries[folder] = append(b.entries[folder], found)
	}
	b.add(folderInfo(folder))
}

// folderKey returns the key of the folder that holds a key. Of several slashes in a row, the first ends that folder,
// and the others belong to the name within it. That way no name is empty: "a//b" is the name "/b" in the folder "a/".
func folderKey(key string) string {
	above := key[:strings.LastIndexByte(strings.TrimRight(key, "/"), '/')+1]
	if strings.Trim(above, "/") == "" {
		return ""
	}
	return strings.TrimRight(above, "/") + "/"
}
