// Package store is the one interface to the places that keep inputs and outputs.
// Package disk implements it for local files, and package s3 for objects. A Router picks one of them by the path.
//
// To read, a run finds its files with a Browser, and pins each as a Version, which it may open any number of times.
// To write, it fills a Draft of one file, or claims a Folder, in which package commit carries out its protocol.
//
// Pipes, devices and temporary files are always local, and go through package fsys instead.
package store

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"path"
	"strings"
)

// Store keeps files. Its methods may be called concurrently.
// An error for a path that names nothing is fs.ErrNotExist.
type Store interface {
	// Stat describes a file or folder. It follows links.
	Stat(path string) (fs.FileInfo, error)
	// Ancestors describes the folders above a path, as far as they exist and can be seen.
	Ancestors(path string) []fs.FileInfo
	// Browse starts a search at a file, a folder or a pattern.
	Browse(path string) Browser
	// Copy writes all of a file to out.
	Copy(out io.Writer, path string) (int64, error)
	// Pin returns the Version of a regular file that info describes. order is the file's index in input order,
	// so that earlier files can be fetched first.
	Pin(path string, info fs.FileInfo, order int) Version
	// Replace starts a new file for path. Its commit replaces the file that is there, if any.
	Replace(path string) (Draft, error)
	// Claim takes a folder for this run alone, and makes it if need be.
	Claim(path string) (Folder, error)
	// Concurrency is how many operations should run at once to hide the store's latency. It is 1 for a local disk.
	Concurrency(path string) int
}

// Browser finds files. It may answer from what it has listed earlier, so it serves one search, on one goroutine.
type Browser interface {
	Stat(path string) (fs.FileInfo, error)
	// ReadDir returns the entries of a folder, sorted by name.
	ReadDir(path string) ([]fs.DirEntry, error)
	// Glob returns the files and folders that match a doublestar pattern, in any order.
	Glob(pattern string) ([]string, error)
}

// Version is a file as it was when the run found it. Only the bytes that it had then are read.
type Version interface {
	// Open starts a reading. The first call must not overlap with any other.
	Open(access Access) (Reader, error)
	// Verify fails if what was read may not be this version. A file may grow at its end, and isLonger then says so.
	// It must not be called while the version is being read.
	Verify() (isLonger bool, err error)
	// HasGrown reports whether the file is still being written.
	HasGrown() bool
}

// Access says whether bytes that follow those of a read are likely to be read too.
type Access int

// The kinds of access.
const (
	Sequential Access = iota
	Random
)

// LikelyAccess guesses the access from a file's name. It serves for the first read, when the format is not yet known.
func LikelyAccess(name string) Access {
	if extension := strings.ToLower(path.Ext(name)); extension == ".parquet" || extension == ".pq" {
		return Random
	}
	return Sequential
}

// Reader is one reading of a Version. ReadAt may be called concurrently, and only for bytes that the version has.
type Reader interface {
	io.ReaderAt
	// Expect announces what will be read. It is only a hint, and may be called at most once.
	// The stages are read one after another, and the spans of one stage are read together.
	// For Parquet, a stage is a row group, and its spans are the column chunks.
	Expect(stages iter.Seq[[]Span])
	Close()
}

// Span is the bytes of a file from Start up to End.
type Span struct{ Start, End int64 }

// Len returns the number of bytes.
func (s Span) Len() int64 { return s.End - s.Start }

// Changed is the error for a file that is no longer the version that was pinned. how is a participle, such as "replaced".
func Changed(path, how string) error {
	return fmt.Errorf("%s was %s while it was read; run again once it is written", path, how)
}

// Draft is a file that nobody sees before Commit. It is for one goroutine at a time, and keeps no buffer that it is given.
type Draft interface {
	io.Writer
	// Empty drops all that was written.
	Empty() error
	// Commit puts the whole file in place at once.
	Commit() error
	// Abort removes all traces of the file, unless it is committed. It must be called in the end.
	Abort()
}

// The reasons why a path cannot be claimed.
var (
	ErrBusy   = errors.New("another tsthin is writing there")
	ErrIsFile = errors.New("it is a file")
)

// LockName is the hidden file that marks a folder as claimed.
const LockName = ".tsthin-lock"

// Folder is a folder that this run has claimed. Its paths are relative, with forward slashes.
// Has, Move and Remove may be called concurrently. The other methods are for one goroutine at a time.
type Folder interface {
	// Root is the folder's path for the methods of Store.
	Root() string
	// Has reports whether a file is there.
	Has(path string) (bool, error)
	// Create starts a file that does not exist yet, and makes the folders above it.
	Create(path string) (NewFile, error)
	// Flush waits until the finished files are safely stored, and reports any failure since the last Flush.
	Flush() error
	// Move renames a file, and makes the folders above it. If it fails, nothing has changed, unless the error is Unsettled.
	Move(from, to string) error
	// Sync makes the moves from and to these paths last through a power cut.
	Sync(paths []string) error
	// Remove removes a file, if it is there.
	Remove(path string) error
	// RemoveAll removes a folder with all that it holds, if it is there.
	RemoveAll(path string) error
	// Tidy removes the key=value folders that are empty.
	Tidy() error
	// Release gives up the claim. Unless the folder is to stay, it also removes the folders that Claim made.
	Release(stays bool)
}

// IsThere turns the error of a stat into the results of Folder.Has.
func IsThere(err error) (bool, error) {
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// Unsettled is the error of a move that may have left the file at either path, or at both.
type Unsettled struct{ Cause error }

func (u Unsettled) Error() string { return u.Cause.Error() }
func (u Unsettled) Unwrap() error { return u.Cause }

// NewFile is a file of a claimed folder. It ends with Finish or Abandon, and keeps no buffer that it is given.
type NewFile interface {
	io.Writer
	// Finish stores the file in the background. Folder.Flush tells the outcome.
	Finish()
	Abandon()
}

// ReadFile returns the content of a file.
func ReadFile(files Store, path string) ([]byte, error) {
	var content bytes.Buffer
	_, err := files.Copy(&content, path)
	return content.Bytes(), err
}

// WriteFile writes a small file whole or not at all.
func WriteFile(files Store, path string, content []byte) error {
	draft, err := files.Replace(path)
	if err != nil {
		return err
	}
	defer draft.Abort()
	if _, err := draft.Write(content); err != nil {
		return err
	}
	return draft.Commit()
}
