// Package manifest reads and writes the list of chunks in an output folder.
//
// A run describes each chunk in a File, and stores the list with Manifest.Encode as the last step of its
// commit. While chunks are being moved, a journal in the same format stands in for it. Read loads either,
// and refuses paths that lead out of the folder. File.Mismatch checks a chunk against its entry.
package manifest
