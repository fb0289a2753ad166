package ndjson

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"tsthin/internal/simd"
	"tsthin/readers/internal/text"
)

var (
	// The key c is known but not wanted, and any other is new.
	testSlots = newSlots([]string{"a", "b", "n.d", "a_key_longer_than_the_prefix", "c"}, []int{0, 1, 2, 3})

	layouts = []string{
		`{"a":%s,"b":%s}`, `{"b": %s, "a": %s}`, `{"a":%s,"n":{"d":%s}}`, `{"c":%s,"a":%s} `, `{"a":%s,"a":%s}`,
		`{"a":%s,"a_key_longer_than_the_prefix":%s}`, `{"a":%s,"a_key_longer_than_the_others":%s}`,
	}
	validValues = []string{
		"0", "-12.50", `"x"`, "null", `""`, `"` + strings.Repeat("long ", 14) + `"`, strings.Repeat("9", 32),
		"-0." + strings.Repeat("1", 29), "1.5E+3", "true", "nan", "-Infinity", `"\"é\\\u00e9"`, `[1, "x"]`, "[]",
	}
	otherValues = []string{"-", "01", "1.", ".5", "1e", "1.2.3", "nul", "+1", `"\x"`, `"\u12g4"`, "\"\t\"", "[1,]", "[[1]]", "{}"}
)

func pick(random *rand.Rand, choices []string) string { return choices[random.IntN(len(choices))] }

// randomLines returns lines that mostly look like each other. A few have an odd value or an overwritten byte.
func randomLines(random *rand.Rand, count int) []string {
	ownLayouts := layouts[random.IntN(len(layouts)):]
	ownLayouts = ownLayouts[:1+random.IntN(len(ownLayouts))]
	values := validValues[:1+random.IntN(len(validValues))]
	lines := make([]string, count)
	for i := range lines {
		first, second := pick(random, values), pick(random, values)
		if random.IntN(15) == 0 {
			second = pick(random, otherValues)
		}
		line := fmt.Appendf(nil, pick(random, ownLayouts), first, second)
		if random.IntN(15) == 0 {
			const bytes = "\",:\t\\{}0.-e \xff"
			line[random.IntN(len(line))] = bytes[random.IntN(len(bytes))]
		}
		lines[i] = string(line)
	}
	return lines
}

func withMargins(content string) []byte {
	margin := strings.Repeat("\x00", text.Margin)
	return []byte(margin + content + margin)
}

func newRow() []uint32 {
	row := make([]uint32, testSlots.stride)
	clearSlots(row)
	return row
}

func TestScannerMatchesTheParser(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	scanned := 0
	for range 500 {
		s := newScanner(testSlots)
		for _, line := range randomLines(random, 60) {
			data := withMargins(line + "\n")
			wantEnd := text.Margin + len(line)
			got, want := newRow(), newRow()
			end := s.scan(data, text.Margin, got)
			err := s.parseAndLearn(data, text.Margin, wantEnd, want, 0)
			if end == 0 {
				continue
			}
			scanned++
			if err != nil || end != wantEnd || !slices.Equal(got, want) {
				t.Fatalf("%s is scanned up to %d as %d, but parsed as %d with %v", line, end, got, want, err)
			}
		}
	}
	if scanned < 20_000 {
		t.Errorf("the scanner took only %d lines", scanned)
	}
}

func TestScannerTakesEachValidValue(t *testing.T) {
	for _, value := range validValues {
		s := newScanner(testSlots)
		first := withMargins(`{"a":1}` + "\n")
		must(t, s.parseAndLearn(first, text.Margin, text.Margin+len(`{"a":1}`), newRow(), 0))
		end := s.scan(withMargins(`{"a":`+value+"}\n"), text.Margin, newRow())
		if end == 0 || s.escapes != strings.Contains(value, `\`) {
			t.Errorf("%s is scanned up to %d, and escapes is %t", value, end, s.escapes)
		}
	}
}

func TestNodeForgetsItsOldestEdge(t *testing.T) {
	var n node
	for i := range maxEdges + 1 {
		n.learn(edge{text: fmt.Appendf(nil, `"%d":`, i)})
	}
	if len(n.edges) != maxEdges || n.match(withMargins(`"0":`), text.Margin) != nil {
		t.Errorf("the node has %d edges, or the first", len(n.edges))
	}
	if n.match(withMargins(`"1":`), text.Margin) == nil {
		t.Error("the second edge is gone")
	}
}

func BenchmarkLines(b *testing.B) {
	const line, count = `{"a":"2024-01-01T00:00:00Z","c":"sensor-7","b":-12.25}`, 1024
	data := withMargins(strings.Repeat(line+"\n", count))
	rows := make([]uint32, count*testSlots.stride)
	row := newRow()
	s := newScanner(testSlots)
	must(b, s.parseAndLearn(data, text.Margin, text.Margin+len(line), row, 0))
	s.trace(data, text.Margin)
	b.Run("kernel", func(b *testing.B) {
		b.SetBytes(count * int64(len(line)+1))
		for b.Loop() {
			if done, _ := simd.Lines(rows, testSlots.stride, data, text.Margin, s.steps); done == 0 {
				b.Skip("this build has no kernel")
			}
		}
	})
	b.Run("twin", func(b *testing.B) {
		b.SetBytes(count * int64(len(line)+1))
		for b.Loop() {
			pos := text.Margin
			for range count {
				pos = s.scan(data, pos, row) + 1
			}
		}
	})
}
