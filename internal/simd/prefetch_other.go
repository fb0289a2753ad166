//go:build !amd64 || purego

package simd

import "unsafe"

// prefetch has to load the first and last byte here. In a tight loop the waits still overlap.
// The call is not inlined, which keeps the compiler from dropping the loads.
//
//go:noinline
func prefetch(start unsafe.Pointer, size uintptr) byte {
	if size == 0 {
		return 0
	}
	return *(*byte)(start) + *(*byte)(unsafe.Add(start, size-1))
}
