package encode

import (
	"math/rand/v2"
	"testing"
	"time"

	"tsthin/internal/timestamp"
)

func TestLatestTimeSpellsAsTheAxisDoes(t *testing.T) {
	zone, err := timestamp.LoadZone("Europe/Amsterdam")
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(5, 6))
	steps := []time.Duration{1, time.Microsecond, 10 * time.Millisecond, time.Second, 7 * time.Second}
	for _, axis := range []timestamp.Axis{{}, {Offsets: true}, {Zone: zone}, {Numeric: true, Scale: 3}} {
		for _, start := range []string{"1969-12-31T23:58:00Z", "2026-03-29T00:58:00Z", "1937-06-30T22:38:00Z"} {
			moment, _ := time.Parse(time.RFC3339, start)
			var latest TimeSpeller
			for _, step := range steps {
				for range 500 {
					ticks := moment.UnixNano()
					if got, want := string(latest.Text(&axis, ticks)), axis.Format(ticks); got != want {
						t.Fatalf("got %s, want %s", got, want)
					}
					moment = moment.Add(step * time.Duration(random.IntN(9)-2))
				}
				moment = moment.Truncate(10 * step)
			}
		}
	}
}
