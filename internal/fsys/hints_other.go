//go:build !linux

package fsys

// WidenPipe has an effect on Linux only.
func (f *File) WidenPipe() {}

// StartSync has an effect on Linux only.
func (f *File) StartSync() {}

// Prefault has an effect on Linux only.
func Prefault([]byte) {}
