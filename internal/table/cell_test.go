package table

import (
	"bytes"
	"testing"
)

func TestCellsSurvivePacking(t *testing.T) {
	cells := []Cell{
		{},
		{Kind: String, Text: []byte("a"), Raw: []byte("a")},
		{Kind: String, Text: []byte("a"), Raw: []byte(`"a"`)},
		{Kind: Number, Text: []byte("1.5")},
		{Kind: Instant, Text: []byte("2026"), Raw: []byte("2026"), Time: -7},
	}
	var packed []byte
	for _, cell := range cells {
		packed = cell.Pack(packed)
	}
	for _, want := range cells {
		var got Cell
		packed = got.Unpack(packed)
		if got.Kind != want.Kind || got.Time != want.Time || !bytes.Equal(got.Text, want.Text) || !bytes.Equal(got.Raw, want.Raw) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}
