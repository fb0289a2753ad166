package store

import (
	"io"
	"io/fs"
)

// Router is the Store for any path. It passes each call on to the store that the path belongs to.
type Router struct{ Disk, Objects Store }

func (r Router) storeFor(path string) Store {
	if IsObject(path) {
		return r.Objects
	}
	return r.Disk
}

// Stat implements Store.
func (r Router) Stat(path string) (fs.FileInfo, error) { return r.storeFor(path).Stat(path) }

// Ancestors implements Store.
func (r Router) Ancestors(path string) []fs.FileInfo { return r.storeFor(path).Ancestors(path) }

// Browse implements Store.
func (r Router) Browse(path string) Browser { return r.storeFor(path).Browse(path) }

// Copy implements Store.
func (r Router) Copy(out io.Writer, path string) (int64, error) {
	return r.storeFor(path).Copy(out, path)
}

// Pin implements Store.
func (r Router) Pin(path string, info fs.FileInfo, order int) Version {
	return r.storeFor(path).Pin(path, info, order)
}

// Replace implements Store.
func (r Router) Replace(path string) (Draft, error) { return r.storeFor(path).Replace(path) }

// Claim implements Store.
func (r Router) Claim(path string) (Folder, error) { return r.storeFor(path).Claim(path) }

// Concurrency implements Store.
func (r Router) Concurrency(path string) int { return r.storeFor(path).Concurrency(path) }
