package simd

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

const plainValue = `("[^"\\\x00-\x1f]*"|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null)`

var plainLine = regexp.MustCompile(`^(\{"a":` + plainValue + `,"b":` + plainValue + `\})\r?\n`)

// linesByRegexp is what Lines should give for the steps of plainLine, with the slots 2 and 4.
func linesByRegexp(data []byte, at int) ([]uint32, int) {
	var rows []uint32
	for {
		match := plainLine.FindSubmatchIndex(data[at:])
		if match == nil {
			return rows, at
		}
		rows = append(rows, uint32(at), uint32(at+match[3]))
		for _, group := range []int{2, 3} {
			start, end := at+match[2*group], at+match[2*group+1]
			if string(data[start:end]) == "null" {
				end = start
			}
			rows = append(rows, uint32(start-1), uint32(end))
		}
		at += match[1]
	}
}

func TestLinesMatchARegularExpression(t *testing.T) {
	skipWithoutAVX2(t)
	const stride = 6
	first, _ := NewStep([]byte(`{"a":`), 2)
	second, _ := NewStep([]byte(`,"b":`), 4)
	last, _ := NewStep([]byte(`}`), 0)
	values := []string{"0", "-0.5", "120", "3.25", "null", `""`, `"é"`, `"` + strings.Repeat("long ", 14) + `"`}
	values = append(values, "1e5", "-2.5E-07", "0e+0", "true", "false")
	random := newRandom()
	for range 15000 {
		data := []byte(" ")
		for range 3 {
			line := `{"a":` + pick(random, values...) + `,"b":` + pick(random, values...) + "}" + pick(random, "\n", "\r\n")
			data = append(data, line...)
		}
		data[random.IntN(len(data))] = randomText(random, "01.-+e\"\\\t\r\n }", 1)[0]
		data = append(data, make([]byte, 64)...)
		want, wantNext := linesByRegexp(data, 1)
		rows := make([]uint32, 3*stride)
		count, next := Lines(rows, stride, data, 1, []Step{first, second, last})
		if got := rows[:count*stride]; !slices.Equal(got, want) || next != wantNext {
			t.Fatalf("%q gives %d up to %d, want %d up to %d", data, got, next, want, wantNext)
		}
	}
}

func TestStepHoldsUpTo32Bytes(t *testing.T) {
	for size, want := range map[int]bool{32: true, 33: false} {
		if _, fits := NewStep(make([]byte, size), 0); fits != want {
			t.Errorf("a text of %d bytes fits: %t", size, fits)
		}
	}
}
