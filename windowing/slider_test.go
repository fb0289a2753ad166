package windowing

import (
	"math/rand/v2"
	"testing"
)

// letters is a summary that shows which panes were merged, and in what order.
type letters string

func (l letters) Merge(later letters) letters { return l + later }

func TestSliderMergesThePanesFromARowOn(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var slider Slider[letters]
	var pushed, dropped letters
	from := 0
	for range 2000 {
		for range random.IntN(5) {
			pane := letters('a' + rune(random.IntN(26)))
			slider.Push(int64(len(pushed)), pane)
			pushed += pane
		}
		from = min(from+random.IntN(6), len(pushed))
		got := slider.From(int64(from), func(pane letters) { dropped += pane })
		if got != pushed[from:] || dropped != pushed[:from] {
			t.Fatalf("from %d on, %q is merged as %q, and %d panes are dropped", from, pushed[from:], got, len(dropped))
		}
	}
	if slider.Bytes() > 20<<10 {
		t.Fatalf("a few panes take %d bytes", slider.Bytes())
	}
}
