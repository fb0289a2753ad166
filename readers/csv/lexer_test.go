package csv

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"tsthin/internal/simd"
	"tsthin/internal/table"
	"tsthin/readers/internal/text"
)

func TestRecordsAreSplitAndUnquoted(t *testing.T) {
	splitter := (&schema{lexer: newLexer(','), names: make([]string, 2)}).NewSplitter()
	for record, want := range map[string]string{
		`a,b`:              `a|b`,
		" a ,\tb\t":        `a|b`,
		`"a,b", " c" `:     `a,b| c`,
		`"a""b","""c"""`:   `a"b|"c"`,
		`5" pipe,"a"b`:     `5" pipe|"a"b`,
		"\"a\r\nb\",c,d,e": "a\r\nb|c",
		`"",`:              `null|null`,
		`a`:                `a|null`,
	} {
		var got []string
		for _, cell := range splitter.Split([]byte(record)) {
			if cell.Kind == table.Null {
				cell.Text = []byte("null")
			}
			got = append(got, string(cell.Text))
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q has the cells %q, want %q", record, got, want)
		}
	}
}

func TestLexerMeasuresRecords(t *testing.T) {
	for data, want := range map[string]record{
		"a,b\r\nc":      {end: 3, next: 5, cells: 2, filled: 2, lines: 1, hasLineEnd: true},
		"a,\"\", \rc":   {end: 6, next: 7, cells: 3, filled: 1, lines: 1, hasLineEnd: true},
		"\"a\r\nb\rc\"": {end: 8, next: 8, cells: 1, filled: 1, lines: 3},
		"a,\"b\n":       {end: 5, next: 5, cells: 1, filled: 1, lines: 1, unclosed: true},
		"\"a\n\"b\"\n":  {end: 6, next: 7, cells: 1, filled: 1, lines: 2, unclosed: true, hasLineEnd: true},
	} {
		if got, _ := newLexer(',').read([]byte(data), 0, nil, 0); got != want {
			t.Errorf("%q is %+v, want %+v", data, got, want)
		}
	}
}

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

// regularTable returns rows of two cells that the index has to take.
func regularTable(random *rand.Rand, rows int) string {
	cells := []string{"1", "22.5", "", "a word", `"q"`, `""`, `"a,b"`, `"""x"""`, `"` + strings.Repeat(",", 70) + `"`}
	cells = append(cells, "\"a\nb\"", "\"\r\n\r\"")
	cells = cells[:1+random.IntN(len(cells))]
	lineEnd := pick(random, "\n", "\r\n", "\r")
	var content strings.Builder
	for range rows {
		content.WriteString(pick(random, cells...) + "," + pick(random, cells...) + lineEnd)
	}
	return content.String()
}

// damage overwrites a few bytes, but not the last.
func damage(random *rand.Rand, content string) string {
	data := []byte(content)
	for range 1 + random.IntN(3) {
		data[random.IntN(len(data)-1)] = pick(random, `"`, `"`, ",", "\n", "\r", " ", "x")[0]
	}
	return string(data)
}

func withMargins(content string) []byte {
	margin := strings.Repeat("\x00", text.Margin)
	return []byte(margin + content + margin)
}

// indexByLexer is the slow twin of indexBlock. It fails for a record that no index may take.
func indexByLexer(data []byte, start, end int) (index, bool) {
	lexer := newLexer(',')
	found := index{bounds: []uint32{uint32(start - 1)}}
	for pos := start; pos < end; {
		var r record
		r, found.bounds = lexer.read(data[:end], pos, found.bounds, end)
		if r.unclosed {
			return index{}, false
		}
		found.multiline = found.multiline || r.lines > 1
		found.bounds[len(found.bounds)-1] = uint32(r.next - 1)
		found.rows++
		found.crlf = found.crlf || r.next-r.end == 2
		pos = r.next
	}
	return found, true
}

func TestIndexMatchesTheLexer(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for round := range 6000 {
		rows := 1 + random.IntN(30)
		if round%50 < 2 {
			rows = 2000 // more than one step of the kernels
		}
		content := regularTable(random, rows)
		isDamaged := round%2 == 1
		if isDamaged {
			content = damage(random, content)
		}
		data := withMargins(content)
		got, ok := indexBlock(data, text.Margin, text.Margin+len(content), ',', nil)
		if !ok && isDamaged {
			continue
		}
		want, wantOK := indexByLexer(data, text.Margin, text.Margin+len(content))
		isSame := slices.Equal(got.bounds, want.bounds) && got.rows == want.rows && got.crlf == want.crlf
		isSame = isSame && got.multiline == want.multiline
		missesEscapes := !isDamaged && got.hasEscapes != strings.Contains(content, `"""`)
		if !ok || !wantOK || !isSame || missesEscapes {
			t.Fatalf("%q has the index %v, %t; want %v, %t", content, got, ok, want, wantOK)
		}
	}
}

func TestIndexDeclinesIrregularTextAtEveryOffset(t *testing.T) {
	for _, irregular := range []string{`"a"b`, `a"b"`, ` "a"`, "\"a\n\"b\"", "a\rb", `"a`} {
		for offset := range 2 * simd.Stride {
			content := strings.Repeat("x", offset) + "," + irregular + "\n"
			if _, ok := indexBlock(withMargins(content), text.Margin, text.Margin+len(content), ',', nil); ok {
				t.Fatalf("%q is indexed", content)
			}
		}
	}
}

func TestWholeRecordsMatchesReadingFromTheStart(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	lexer := newLexer(',')
	for range 50_000 {
		var data []byte
		for range random.IntN(20) {
			data = append(data, pick(random, `"`, `"`, ",", "\n", "\n", "\r", " ", "x")...)
		}
		// A CR at the very end may yet get its LF.
		settled := []byte(strings.TrimSuffix(string(data), "\r"))
		want := 0
		for want < len(settled) {
			r, _ := lexer.read(settled, want, nil, 0)
			if !r.hasLineEnd {
				break
			}
			want = r.next
		}
		if got := lexer.wholeRecords(data); got != want {
			t.Fatalf("%q has %d bytes of whole records, want %d", data, got, want)
		}
	}
}

func BenchmarkIndex(b *testing.B) {
	for name, row := range map[string]string{"plain": "2024-01-01 00:00:00,a,1.25\n", "quoted": "2024-01-01,\"a\",1.25\r\n"} {
		content := strings.Repeat(row, 4096)
		data := withMargins(content)
		end := text.Margin + len(content)
		var bounds []uint32
		b.Run(name+"/index", func(b *testing.B) {
			b.SetBytes(int64(len(content)))
			for b.Loop() {
				found, _ := indexBlock(data, text.Margin, end, ',', bounds)
				bounds = found.bounds
			}
		})
		b.Run(name+"/lexer", func(b *testing.B) {
			lexer := newLexer(',')
			b.SetBytes(int64(len(content)))
			for b.Loop() {
				bounds = bounds[:0]
				for r := (record{next: text.Margin}); r.next < end; {
					r, bounds = lexer.read(data, r.next, bounds, 3)
				}
			}
		})
	}
}
