package simd

// Step is the fixed text before one value of a JSON line. The last step is the text after the last value.
// For example, the line {"a":1,"b":2} has the steps `{"a":`, `,"b":` and `}`.
type Step struct {
	want, mask [32]byte // the text, and 0xff for each of its bytes
	size       uint32
	slot       uint32 // where in a row the bounds of the value go
}

// NewStep copies text. It fails for a text that is too long for the kernel.
func NewStep(text []byte, slot int) (Step, bool) {
	s := Step{size: uint32(len(text)), slot: uint32(slot)}
	copied := copy(s.want[:], text)
	for i := range copied {
		s.mask[i] = 0xff
	}
	return s, copied == len(text)
}
