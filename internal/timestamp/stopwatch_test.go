package timestamp

import (
	"regexp"
	"strings"
	"testing"
	"time"
)

func FuzzStopwatch(f *testing.F) {
	for _, seed := range strings.Fields(`0:00:00 25:10:00 999999:59:59.999999999 1000000:00:00 1:02:03,5 1:2:3 1:60:00 1:00:60
		10:00 :00:00 1:00:00. 1:00:00x -1:00:00 1.00.00 1:00:00.1234567891`) {
		f.Add(seed)
	}
	form := regexp.MustCompile(`^(\d{1,6}):([0-5]\d):([0-5]\d)(?:[.,](\d{1,9})\d*)?$`)
	f.Fuzz(func(t *testing.T, text string) {
		got, ok := Stopwatch([]byte(text))
		if ok != form.MatchString(text) {
			t.Fatalf("%q is read: %t", text, ok)
		}
		if !ok {
			return
		}
		want, err := time.ParseDuration(form.ReplaceAllString(text, "${1}h${2}m${3}s"))
		fraction, _ := time.ParseDuration((form.FindStringSubmatch(text)[4] + "000000000")[:9] + "ns")
		if err != nil || got != int64(want+fraction) {
			t.Errorf("%q gives %d, not %d (%v)", text, got, want+fraction, err)
		}
	})
}
