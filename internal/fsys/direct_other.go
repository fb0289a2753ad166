//go:build !linux

package fsys

// BypassCache has an effect on Linux only.
func (f *File) BypassCache(bool) bool { return false }
