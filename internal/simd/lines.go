package simd

// Step is the text before one value of a JSON line or, as the last step, the text after them all.
type Step struct {
	want, mask [32]byte
	size, slot uint32
}

// NewStep says where in a row the value's bounds go. It fails for a text that is too long.
func NewStep(text []byte, slot int) (Step, bool) {
	s := Step{size: uint32(len(text)), slot: uint32(slot)}
	for i := range copy(s.want[:], text) {
		s.mask[i] = 0xff
	}
	return s, len(text) <= len(s.want)
}
