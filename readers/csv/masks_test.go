package csv

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestMasksMatchTheLexer(t *testing.T) {
	files := map[string][]string{
		"a b c\n1 2 3\n":      {" ", " ", "   ", strings.Repeat(" ", 70)},
		"a,b,c,d\n1,2\n3,4\n": {",", ",", ", ", " ,"},
	}
	oddities := []string{"\r", "\n", "\t", `"`, " ", ",", "#", "\na b c\n"}
	for top, gaps := range files {
		random := rand.New(rand.NewPCG(2, 2))
		pick := func(texts ...string) string { return texts[random.IntN(len(texts))] }
		file := open(t, newOpener(), top)
		taken := 0
		for round := range 4000 {
			var content string
			for range 1 + random.IntN(8) {
				content += pick("", "", "  ") + "1" + pick(gaps...) + "22.5" + pick(gaps...) + "x"
				content += pick("", "", pick(gaps...)) + pick("\n", "\r\n")
			}
			if pos := random.IntN(len(content)); round%2 == 0 {
				content = content[:pos] + pick(oddities...) + content[pos:]
			}
			fast := blockOf(file, content)
			if ok := fast.readByMasks(); !ok {
				continue
			}
			taken++
			slow := blockOf(file, content)
			slow.readByLexer()
			if got, want := describe(fast, 0), describe(slow, 0); !slices.Equal(got, want) || fast.Lines() != slow.Lines() {
				t.Fatalf("%q gives %q, want %q", content, got, want)
			}
		}
		if taken < 2000 {
			t.Errorf("below %q, the masks took only %d blocks", top, taken)
		}
	}
}
