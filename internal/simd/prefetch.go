package simd

import "unsafe"

// Prefetch asks the processor to bring a value into its cache, and does not wait for it.
func Prefetch[T any](value *T) { prefetch(unsafe.Pointer(value), unsafe.Sizeof(*value)) }

// PrefetchSlice is Prefetch for the first items of a slice. The processor's own prefetcher takes over from there.
func PrefetchSlice[T any](items []T) {
	const maxBytes = 2048
	if len(items) > 0 {
		prefetch(unsafe.Pointer(&items[0]), min(uintptr(len(items))*unsafe.Sizeof(items[0]), maxBytes))
	}
}
