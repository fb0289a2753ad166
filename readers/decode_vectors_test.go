package readers

import (
	"encoding/binary"
	"math/rand/v2"
	"strconv"
	"testing"

	"tsthin/internal/number"
	"tsthin/internal/table"
)

func TestQuickTestsOfNumeralsAgreeWithTheSlowOnes(t *testing.T) {
	const alphabet = "00112345699..-+e/:\xb1\xff"
	random := rand.New(rand.NewPCG(1, 2))
	buffer := make([]byte, 24)
	for range 200_000 {
		for i := range buffer {
			buffer[i] = alphabet[random.IntN(len(alphabet))]
		}
		text := buffer[:random.IntN(11)]
		isUsual := number.IsUsual(text)
		if got := isUsualInEightBytes(binary.LittleEndian.Uint64(buffer), len(text)); len(text) <= 8 && got != isUsual {
			t.Fatalf("isUsualInEightBytes(%q) is %t", text, got)
		}
		want, err := strconv.ParseInt(string(text), 10, 64)
		if err != nil || !isUsual {
			want = table.NoInteger
		}
		if got := usualInteger(text); got != want {
			t.Fatalf("usualInteger(%q) is %d", text, got)
		}
	}
}
