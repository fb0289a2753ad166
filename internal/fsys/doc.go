// Package fsys is the one way to the file system, so that a test can fail any single operation.
//
// FS has the operations on paths, and File has the operations on an open file. Each operation first
// calls FS.Before, if a test has set it, and then the operating system. What differs between systems,
// such as locks, files without a name and the syncing of folders, is in unix.go and windows.go.
package fsys
