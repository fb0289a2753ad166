//go:build !amd64 || purego

package simd

// hasAVX2 tells the tests that the kernels which may decline their input always do.
const hasAVX2 = false
