package readers

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"tsthin/internal/table"
)

const jsonTop = `{"a":1,"b":"x"}` + "\n"

// libraryCell is false for an object, whose keys are columns of their own, and for a string that the library mends.
func libraryCell(raw json.RawMessage) (string, bool) {
	if len(raw) > 0 && (raw[0] == '"' || raw[0] == 'n') {
		var text string
		err := json.Unmarshal(raw, &text)
		return text, err == nil && !strings.ContainsRune(text, utf8.RuneError)
	}
	return string(raw), !bytes.HasPrefix(raw, []byte("{"))
}

// differsOnPurpose reports lines that tsthin may read otherwise than the library does.
func differsOnPurpose(body string) bool {
	lower := strings.ToLower(body)
	hasBareCROrBOM := strings.ContainsAny(strings.ReplaceAll(body, "\r\n", ""), "\r\ufeff")
	isDeeplyNested := len(body) > 500 && strings.Count(body, "[") > 200
	return hasBareCROrBOM || isDeeplyNested || strings.Contains(lower, "nan") || strings.Contains(lower, "inf")
}

// checkNDJSON holds the kernel and the scanner to the standard library, which shares no code with them.
func checkNDJSON(t *testing.T, folder, body string, blockSize uint16) {
	if differsOnPurpose(body) {
		return
	}
	content := jsonTop + body
	got := readTexts(t, folder, content, Options{Format: table.NDJSON, Threads: 2, BlockSize: 1 + int(blockSize)})
	if got.err != nil {
		t.Fatalf("%q: %v", body, got.err)
	}
	for i, line := range strings.Split(content, "\n") {
		number := int64(i + 1)
		var object map[string]json.RawMessage
		err := json.Unmarshal([]byte(line), &object)
		isValid := err == nil && object != nil
		isBad := !isValid && strings.TrimSpace(line) != ""
		at := slices.IndexFunc(got.rows, func(row textRow) bool { return row.line == number })
		if isValid != (at >= 0) || isBad != slices.Contains(got.badLines, number) {
			t.Fatalf("in %q, line %d is valid: %t, but a row: %t", content, number, isValid, at >= 0)
		}
		for column, key := range []string{"a", "b"} {
			if want, ok := libraryCell(object[key]); isValid && ok && got.rows[at].cells[column] != want {
				t.Fatalf("in %q, %s is %q, want %q", line, key, got.rows[at].cells[column], want)
			}
		}
	}
}

func FuzzNDJSON(f *testing.F) {
	for _, value := range []string{"01", "-", "1.", "-0.5e+3", `"\u00e9\n"`, `"\x"`, "[1, [2]]", `{"c":null}`, "nul", `1,"a":2`} {
		f.Add(jsonTop+jsonTop+`{"a":`+value+`,"b":"y"}`, uint16(300))
	}
	f.Fuzz(func(t *testing.T, body string, blockSize uint16) { checkNDJSON(t, t.TempDir(), body, blockSize) })
}

func TestNDJSONMatchesTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	folder := t.TempDir()
	allValues := []string{
		"0", "-12.50", `"x"`, "null", `""`, strconv.Quote(strings.Repeat("long ", 14)),
		strings.Repeat("9", 32), "-0." + strings.Repeat("1", 29), fmt.Sprint(math.MaxFloat64),
		"true", `"\"é\\"`, "[1,2]", "-", "01", "1.", ".5", "-.5", "1.2.3",
	}
	for range 1500 {
		layouts := []string{`{"a":%s,"b":%s}`, `{"b": %s, "a": %s}`, `{"a":%s,"c":{"d":%s}}`}[:1+random.IntN(3)]
		values := allValues[:1+random.IntN(len(allValues))]
		end := pick(random, "\n", "\r\n")
		var text []byte
		for range random.IntN(30) {
			text = fmt.Appendf(text, pick(random, layouts...)+end, pick(random, values...), pick(random, values...))
		}
		checkNDJSON(t, folder, damage(random, text, "\",\n\t\\{}0.-e "), uint16(random.IntN(2000)))
	}
}
