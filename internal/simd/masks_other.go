//go:build (!amd64 && !arm64) || purego

package simd

// Classify fills masks from the first len(masks)*Stride bytes of data.
func Classify(masks []Masks, data []byte, delimiter byte) { classifyPortable(masks, data, delimiter) }
