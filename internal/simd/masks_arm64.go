//go:build !purego

package simd

//go:noescape
func classifyNEON(masks *Masks, data *byte, count int, delimiter byte)

// Classify fills masks from the first len(masks)*Stride bytes of data.
func Classify(masks []Masks, data []byte, delimiter byte) {
	if len(masks) > 0 {
		_ = data[len(masks)*Stride-1]
		classifyNEON(&masks[0], &data[0], len(masks), delimiter)
	}
}
