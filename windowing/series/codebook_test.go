package series

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"tsthin/internal/table"
)

// keyColumns returns the key columns of some rows, and those rows' indexes. textOf returns nil for a null.
func keyColumns(columns, count int, textOf func(row int) []byte) ([]table.Texts, []int32) {
	keys := make([]table.Texts, columns)
	for c := range keys {
		keys[c].Reset(0, nil)
	}
	var rows []int32
	for row := range count {
		for c := range keys {
			text := textOf(row)
			keys[c].Push(text, text == nil)
		}
		rows = append(rows, int32(row))
	}
	return keys, rows
}

func TestCodesLeadBackToTheirKeys(t *testing.T) {
	texts := [][]byte{nil, {}, []byte("a"), []byte("8 bytes!"), []byte("a text that is longer than most")}
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 1))
		book := &Codebook{Columns: 1 + random.IntN(3), Memory: 1 << 20}
		encoders := []Encoder{{Book: book}, {Book: book}}
		keyOf := map[Code]string{}
		for range 10 {
			keys, rows := keyColumns(book.Columns, 1+random.IntN(40), func(int) []byte { return texts[random.IntN(len(texts))] })
			codes := make([]Code, len(rows))
			if !encoders[random.IntN(2)].Encode(codes, keys, rows) {
				t.Fatal("the book is full")
			}
			for row, code := range codes {
				key := string(table.AppendKey(nil, keys, row))
				if known, isKnown := keyOf[code]; code == 0 || isKnown && known != key {
					t.Fatalf("seed %d: %q has the code %d", seed, key, code)
				}
				keyOf[code] = key
			}
		}
		dictionaries := book.Dictionaries()
		for code, want := range keyOf {
			if got := string(table.AppendKey(nil, dictionaries, int(code))); got != want {
				t.Errorf("seed %d: the code %d gives %q, want %q", seed, code, got, want)
			}
		}
	}
}

func TestACodebookStopsAtItsLastCode(t *testing.T) {
	const lastCode = 1<<16 - 1
	for count, want := range map[int]bool{lastCode: true, lastCode + 1: false} {
		keys, rows := keyColumns(1, count, func(row int) []byte { return fmt.Append(nil, row) })
		encoder := Encoder{Book: &Codebook{Columns: 1, Memory: 1 << 30}}
		if got := encoder.Encode(make([]Code, count), keys, rows); got != want {
			t.Errorf("encoding %d keys gives %v", count, got)
		}
	}
}
