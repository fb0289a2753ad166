//go:build !amd64 || purego

package simd

import "unsafe"

// prefetch loads the first and last byte, since plain Go has no prefetch instruction. In a tight loop the waits still overlap.
// The call is not inlined, which keeps the compiler from dropping the loads.
//
//go:noinline
func prefetch(start unsafe.Pointer, size uintptr) byte {
	if size == 0 {
		return 0
	}
	return *(*byte)(start) + *(*byte)(unsafe.Add(start, size-1))
}
