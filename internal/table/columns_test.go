package table

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

// randomTexts has nulls, texts that lie in the base, and copies. Many are alike.
func randomTexts(random *rand.Rand, alphabet string) *Texts {
	base := make([]byte, 40)
	for i := range base {
		base[i] = alphabet[random.IntN(1+random.IntN(len(alphabet)))]
	}
	texts := new(Texts)
	texts.Reset(30, base)
	size := uint32(random.IntN(11))
	for i := range texts.Spans {
		start := 1 + random.Uint32N(uint32(len(base))-size)
		texts.Spans[i] = Span{Start: start, End: start + size}
		switch random.IntN(8) {
		case 0:
			texts.Spans[i] = Span{}
		case 1:
			texts.Set(i, texts.At(i))
		}
	}
	return texts
}

func TestMarkChangesFindsEachChange(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		texts := randomTexts(random, "aaab")
		changed := make([]bool, len(texts.Spans)-1)
		texts.MarkChanges(changed, 1)
		for i, got := range changed {
			a, b := texts.At(i), texts.At(i+1)
			want := !bytes.Equal(a, b) || texts.IsNull(i) != texts.IsNull(i+1)
			if got != want && (want || len(a) > 0) {
				t.Fatalf("from %q to %q is marked %t", a, b, got)
			}
		}
	}
}

func TestSkipNumeralsMatchesLookingAtEachByte(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		texts := randomTexts(random, "09-:./1234567,;\xb5")
		lo := random.IntN(len(texts.Spans))
		want := lo
		for want < len(texts.Spans) && isNumerals(texts.At(want)) {
			want++
		}
		if got := texts.SkipNumerals(lo); got != want {
			t.Fatalf("it stops at row %d, not %d", got, want)
		}
	}
}
